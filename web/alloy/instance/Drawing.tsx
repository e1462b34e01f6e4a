import { useMemo } from "preact/hooks";
import type { Relation } from "../../generated/types";
import { count } from "../../shell/format";
import { useShown } from "../../shell/shown";
import { Pager } from "../../shell/views/Pager";
import { graphOf, isTooLarge, isValue, unionOf } from "./graph";
import { InstanceGraph } from "./InstanceGraph";
import { InstanceTables } from "./InstanceTables";
import { type Axis, axesOf, choicesOf, project } from "./projection";
import type { Theme } from "./theme";

/** Beyond this many projections, each is laid out by itself. */
const MOST_PROJECTIONS = 50;

interface Props {
  states: Relation[][];
  /** One of the states. */
  relations: Relation[];
  /** The state that led to it. */
  before?: Relation[];
  theme: Theme;
}

/** A state as a graph under the theme's projection, or as tables if that is too large. */
export function Drawing({ states, relations, before, theme }: Props) {
  /** Which atom of each projected signature is on show, as a query string. */
  const turned = useShown<string>("projection", "");
  const axes = useMemo(() => axesOf(states, theme), [states, theme]);
  const union = useMemo(() => {
    const choices = choicesOf(axes, MOST_PROJECTIONS);
    const all = unionOf(
      states.flatMap((state) => choices.map((choice) => graphOf(project(state, axes, choice), theme))),
    );
    return choices.length === 0 || isTooLarge(all) ? undefined : all;
  }, [states, axes, theme]);
  const indices = useMemo(() => new URLSearchParams(turned.value), [turned.value]);
  const { graph, earlier, values } = useMemo(() => {
    const chosen = axes.map((axis) => axis.atoms[indexOn(axis, indices)] ?? "");
    const draw = (state: Relation[]) => graphOf(project(state, axes, chosen), theme);
    const isShown = (field: Relation) =>
      theme.styleOf(field).visible !== "no" || theme.styleOf(field).attribute === "yes";
    const values = project(relations, axes, chosen).filter((relation) => isValue(relation) && isShown(relation));
    return { graph: draw(relations), earlier: before && draw(before), values };
  }, [relations, before, axes, indices, theme]);

  return (
    <>
      {isTooLarge(graph) ? (
        <>
          <p class="note">
            With {count(graph.nodes.length, "atom")} and {count(graph.edges.length, "edge")}, this is too large to draw,
            so here are its tables. Hide or project some in the theme.
          </p>
          <InstanceTables relations={relations} />
        </>
      ) : (
        <InstanceGraph graph={graph} earlier={earlier} frame={union ?? graph} />
      )}
      {values.length > 0 && (
        <pre class="listing">{values.map(({ name, tuples }) => `${name}: ${tuples.join(", ")}`).join("\n")}</pre>
      )}
      {axes.map(({ sig, atoms }) => {
        const index = indexOn({ sig, atoms }, indices);
        const turn = (to: number) => {
          turned.value = String(new URLSearchParams({ ...Object.fromEntries(indices), [sig]: String(to) }));
        };
        return (
          <div class="row" key={sig}>
            <span class="muted">
              Projected over <code>{atoms[index]}</code>
            </span>
            <Pager noun={sig} index={index} length={atoms.length} onTurn={turn} />
          </div>
        );
      })}
    </>
  );
}

function indexOn({ sig, atoms }: Axis, indices: URLSearchParams) {
  const index = Number(indices.get(sig));
  return index in atoms ? index : 0;
}
