import { MARGIN } from "./geometry";

const PROPERTIES = (
  "fill stroke stroke-width stroke-dasharray stroke-linejoin paint-order " +
  "font-family font-size font-weight text-anchor dominant-baseline"
).split(" ");

/** All of a picture as a file, however it is zoomed, with what the style sheets do to it written into it. */
export function standalone(picture: SVGSVGElement) {
  const copy = picture.cloneNode(true) as SVGSVGElement;
  const shown = [picture, ...picture.querySelectorAll("*")];
  for (const [index, element] of [copy, ...copy.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(shown[index] ?? picture);
    for (const name of element.getAttributeNames())
      if (/^(class|style|transform|data-.*)$/.test(name)) element.removeAttribute(name);
    for (const property of PROPERTIES) element.setAttribute(property, style.getPropertyValue(property));
  }
  const scene = picture.querySelector<SVGGElement>(".scene")?.getBBox() ?? new DOMRect();
  const corner = { x: scene.x - MARGIN, y: scene.y - MARGIN };
  copy.setAttribute("viewBox", `${corner.x} ${corner.y} ${scene.width + 2 * MARGIN} ${scene.height + 2 * MARGIN}`);
  const ground = document.createElementNS(picture.namespaceURI, "rect");
  const fill = getComputedStyle(picture.parentElement ?? picture).backgroundColor;
  for (const [name, value] of Object.entries({ ...corner, width: "100%", height: "100%", fill })) {
    ground.setAttribute(name, String(value));
  }
  copy.prepend(ground);
  return new XMLSerializer().serializeToString(copy);
}
