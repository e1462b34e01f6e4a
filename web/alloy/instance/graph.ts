// An instance as a graph: atoms are nodes and fields are edges. Numbers, strings and set membership are captions.

import type { Relation } from "../../generated/types";
import type { Style, Theme } from "./theme";

/** Beyond these the picture is slow to lay out and to move. */
const MAX_NODES = 500;
const MAX_EDGES = 2000;

export interface AtomNode {
  /** The atom. */
  key: string;
  /** Its name, then its captions. */
  lines: string[];
  /** Its most specific signature's place among the relations, which gives it a colour unless the theme does. */
  family: number;
  style: Style;
}

export interface FieldEdge {
  key: string;
  from: string;
  to: string;
  lines: string[];
  style: Style;
  /** In layers, its head stands above its tail. */
  isUpward?: boolean;
}

export interface Graph {
  nodes: AtomNode[];
  edges: FieldEdge[];
}

export function graphOf(relations: Relation[], theme: Theme): Graph {
  const styles = new Map(relations.map((relation) => [relation, theme.styleOf(relation)]));
  const nodes = nodesOf(relations, styles);
  const edges = new Map<string, FieldEdge>();
  for (const [{ kind, name, tuples }, style] of styles) {
    const isHidden = style.visible === "no" && style.attribute !== "yes";
    if (kind === "sig" || isHidden) continue;
    for (const [from = "", ...rest] of tuples) {
      const [node, to] = [nodes.get(from), rest.pop()];
      const label = `${style.label ?? name}${rest.length > 0 ? ` [${rest.join(", ")}]` : ""}`;
      if (to === undefined) {
        if (style.showlabel !== "no") node?.lines.push(label);
      } else if (isLiteral(to) || style.attribute === "yes") {
        node?.lines.push(`${label}: ${to}`);
      } else if (node && nodes.has(to)) {
        // Fields share an arrow only if they look alike.
        const key = JSON.stringify([from, to, style.color, style.style]);
        const edge = edges.get(key) ?? { key, from, to, lines: [], style };
        edges.set(key, { ...edge, lines: [...edge.lines, label] });
      }
    }
  }
  const connected = new Set([...edges.values()].flatMap(({ from, to }) => [from, to]));
  const isShown = ({ key, style }: AtomNode) => style.hideunconnected !== "yes" || connected.has(key);
  return { nodes: [...nodes.values()].filter(isShown), edges: [...edges.values()] };
}

/** An atom takes the styles of all the sets that it is in. A subset's outranks a signature's, and a child's its parent's. */
function nodesOf(relations: Relation[], styles: Map<Relation, Style>) {
  const sigs = relations.filter(({ kind }) => kind === "sig");
  const nodes = new Map<string, AtomNode>();
  for (const relation of [...sigs, ...relations]) {
    for (const [key = ""] of isValue(relation) ? [] : relation.tuples) {
      const family = sigs.findIndex(({ name }) => name === signatureOf(key));
      nodes.set(key, { key, lines: [key], family, style: {} });
    }
  }
  // A parent may have no atoms but those of one child. An atom is named after the signature that is nearest to it.
  const ownAtoms = ({ name, tuples }: Relation) => tuples.filter(([atom = ""]) => signatureOf(atom) === name).length;
  const largestFirst = sigs.toSorted((a, b) => b.tuples.length - a.tuples.length || ownAtoms(a) - ownAtoms(b));
  for (const set of [...largestFirst, ...relations.filter(({ kind }) => kind !== "sig")]) {
    const { label, visible, ...looks } = styles.get(set) ?? {};
    for (const [atom = "", second] of set.tuples) {
      const node = nodes.get(atom);
      if (!node || second !== undefined) continue;
      const hides = set.kind === "sig" || set.kind === "subset";
      node.style = { ...node.style, ...looks, ...(hides && visible && { visible }) };
      if (label && set.name === signatureOf(atom)) node.lines[0] = label + atom.slice(set.name.length);
    }
  }
  return new Map([...nodes].filter(([, { style }]) => style.visible !== "no"));
}

/** Whether projecting has left nothing of a field but numbers or strings. */
export function isValue({ kind, tuples }: Relation) {
  return kind === "field" && tuples.length > 0 && tuples.every(([first = "", second]) => !second && isLiteral(first));
}

export function isTooLarge({ nodes, edges }: Graph) {
  return nodes.length > MAX_NODES || edges.length > MAX_EDGES;
}

/** All that any of the graphs has, each with room for its longest text. One layout of this serves them all. */
export function unionOf(graphs: Graph[]): Graph {
  const merged = <T extends AtomNode | FieldEdge>(items: T[]) => {
    const byKey = new Map<string, T>();
    for (const item of items) {
      const earlier = byKey.get(item.key)?.lines ?? [];
      const longer = (_: unknown, index: number) => {
        const [one, other] = [earlier[index] ?? "", item.lines[index] ?? ""];
        return one.length > other.length ? one : other;
      };
      byKey.set(item.key, {
        ...item,
        lines: Array.from({ length: Math.max(earlier.length, item.lines.length) }, longer),
      });
    }
    return [...byKey.values()];
  };
  return { nodes: merged(graphs.flatMap(({ nodes }) => nodes)), edges: merged(graphs.flatMap(({ edges }) => edges)) };
}

function signatureOf(atom: string) {
  return atom.replace(/\$\d+$/, "");
}

function isLiteral(atom: string) {
  return /^(?:-?\d|")/.test(atom);
}
