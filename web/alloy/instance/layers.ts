// The layout of a small graph: in layers, with edges that go round the atoms.

import { graphlib, layout } from "@dagrejs/dagre";
import { type Box, directRoutes, type Layout, LOOP_WIDTH, MARGIN, nodeSize, type Point, sizeOf } from "./geometry";
import type { FieldEdge, Graph } from "./graph";

const SPACING = { nodesep: 24, edgesep: 14, ranksep: 40, marginx: MARGIN, marginy: MARGIN };

export function inLayers({ nodes, edges }: Graph): Layout {
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({ ...SPACING });
  const downwards = ({ from, to, isUpward }: FieldEdge) => (isUpward ? ([to, from] as const) : ([from, to] as const));
  for (const { key, lines } of nodes) graph.setNode(key, nodeSize(lines));
  for (const edge of edges) {
    const label = sizeOf(edge.lines, edge.from === edge.to ? 2 * LOOP_WIDTH : 4, 0);
    graph.setEdge(...downwards(edge), { ...label, labelpos: "c" }, edge.key);
  }
  layout(graph);

  const boxes = new Map<string, Box>();
  for (const { key } of nodes) {
    const { x, y, width, height } = graph.node(key);
    boxes.set(key, { x, y, width, height });
  }
  // Loops are drawn in the room that dagre keeps for them.
  const loops = edges.filter(({ from, to }) => from === to);
  const routes = directRoutes(loops, boxes);
  for (const edge of edges.filter(({ from, to }) => from !== to)) {
    const { x, y, points } = graph.edge(...downwards(edge), edge.key);
    routes.set(edge.key, { x, y, path: curveThrough(edge.isUpward ? points.toReversed() : points) });
  }
  return { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0, boxes, routes };
}

/** Rounds each corner of a polyline. Dagre gives every edge at least one, at its label. */
function curveThrough(points: Point[]) {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x},${y}`;
    if (!next) return "";
    const end = index + 2 === points.length ? next : { x: (x + next.x) / 2, y: (y + next.y) / 2 };
    return `Q${x},${y} ${end.x},${end.y}`;
  });
  return steps.join("");
}
