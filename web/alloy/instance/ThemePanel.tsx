import type { Relation } from "../../generated/types";
import { isEdge, type Theme } from "./theme";

const COLOURS = ["", "Red", "Yellow", "Green", "Blue", "Gray"];
const SHAPES = ["", "Box", "Ellipse", "Hexagon", "Trapezoid"];
const LINES = ["", "Solid", "Dashed", "Dotted"];

interface Props {
  theme: Theme;
  /** Takes the theme's new text. */
  onChange(text: string): void;
}

export function ThemePanel({ relations, ...props }: Props & { relations: Relation[] }) {
  return (
    <table class="theme" aria-label="Theme">
      <tbody>
        {relations.map((relation, index) => (
          <ThemeRow key={index} relation={relation} {...props} />
        ))}
      </tbody>
    </table>
  );
}

function ThemeRow({ relation, theme, onChange }: Props & { relation: Relation }) {
  const style = theme.styleOf(relation);
  const name = relation.kind === "field" ? `${relation.owner}.${relation.name}` : relation.name;
  const choice = (what: string, attribute: string, values: string[]) => (
    <select
      aria-label={`${what} of ${name}`}
      value={style[attribute] ?? ""}
      onChange={(event) => onChange(theme.restyling(relation, { [attribute]: event.currentTarget.value }))}
    >
      {[...new Set([...values, style[attribute] ?? ""])].map((value) => (
        <option key={value} value={value}>
          {value || what}
        </option>
      ))}
    </select>
  );
  const isLabel = style.attribute === "yes";
  const show = (isOn: boolean) => theme.restyling(relation, { visible: isOn ? "yes" : "no", attribute: "" });
  const asLabel = (isOn: boolean) =>
    theme.restyling(relation, { visible: isOn ? "no" : "", attribute: isOn ? "yes" : "" });
  const toggle = (text: string, label: string, isOn: boolean, change: (isOn: boolean) => string) => (
    <label>
      <input type="checkbox" aria-label={label} checked={isOn} onChange={() => onChange(change(!isOn))} /> {text}
    </label>
  );
  return (
    <tr>
      <th scope="row">{toggle(name, `Show ${name}`, style.visible !== "no" || isLabel, show)}</th>
      <td>{choice("Colour", "color", COLOURS)}</td>
      <td>{isEdge(relation) ? choice("Line", "style", LINES) : choice("Shape", "shape", SHAPES)}</td>
      <td>
        {isEdge(relation) && toggle("As label", `${name} as label`, isLabel, asLabel)}
        {relation.kind === "sig" &&
          toggle("Project", `Project over ${name}`, theme.isProjected(relation), (isOn) =>
            theme.projecting(relation, isOn),
          )}
      </td>
    </tr>
  );
}
