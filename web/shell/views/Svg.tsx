import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * A picture that an engine drew, as part of the page, so that the page's style sheets and events reach its elements.
 * The security policy refuses inline styles: `<style>` elements are left out, and `style` attributes must not be used.
 */
export function Svg({ markup, label }: { markup: string; label: string }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const unstyled = markup.replace(/<style[\s\S]*?<\/style>/g, "");
    const picture = new DOMParser().parseFromString(unstyled, "image/svg+xml").documentElement;
    host.current?.replaceChildren(picture);
    host.current?.style.setProperty("--natural-width", `${Number.parseFloat(picture.getAttribute("width") ?? "")}px`);
  }, [markup]);
  return <div class="picture" role="img" aria-label={label} ref={host} />;
}
