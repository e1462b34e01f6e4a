// The worker that lays out graphs.

import { graphlib, layout } from "@dagrejs/dagre";
import type { FieldEdge, Graph } from "./graph";

// The picture's text is monospaced, so its size is known without measuring it.
const CHARACTER_WIDTH = 7.2;
const LINE_HEIGHT = 16;
const LOOP_WIDTH = 26;

interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

/** By the keys of the nodes and edges. A route's point is the centre of its labels. */
export interface Layout {
  width: number;
  height: number;
  boxes: Map<string, Box>;
  routes: Map<string, Point & { path: string }>;
}

self.onmessage = ({ data }: MessageEvent<Graph>) => self.postMessage(layOut(data));

function layOut({ nodes, edges }: Graph): Layout {
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({
    nodesep: 24,
    edgesep: 14,
    ranksep: 40,
    marginx: 12,
    marginy: 12,
  });
  for (const { key, lines } of nodes) graph.setNode(key, sizeOf(lines, 28, 14));
  for (const { key, from, to, lines } of edges) {
    graph.setEdge(from, to, { ...sizeOf(lines, from === to ? 2 * LOOP_WIDTH : 4, 0), labelpos: "c" }, key);
  }
  layout(graph);

  const boxOf = (key: string): Box => {
    const { x, y, width, height } = graph.node(key);
    return { x, y, width, height };
  };
  const loopsReach = new Map<string, number>();
  const routeOf = ({ key, from, to, lines }: FieldEdge) => {
    if (from === to) {
      const labelWidth = sizeOf(lines, 8, 0).width;
      const inner = loopsReach.get(from) ?? 0;
      loopsReach.set(from, inner + LOOP_WIDTH + labelWidth);
      return loop(boxOf(from), inner + LOOP_WIDTH, labelWidth);
    }
    const { x, y, points } = graph.edge(from, to, key);
    return { x, y, path: curveThrough(points) };
  };
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    boxes: new Map(nodes.map(({ key }) => [key, boxOf(key)])),
    routes: new Map(edges.map((edge) => [edge.key, routeOf(edge)])),
  };
}

function sizeOf(lines: string[], paddingX: number, paddingY: number) {
  const columns = lines.reduce((longest, line) => Math.max(longest, line.length), 0);
  return { width: columns * CHARACTER_WIDTH + paddingX, height: lines.length * LINE_HEIGHT + paddingY };
}

/** Drawn in the room that dagre keeps for it on the node's right. */
function loop({ x, y, width }: Box, loopWidth: number, labelWidth: number) {
  const side = x + width / 2;
  const reach = side + loopWidth * 1.3;
  const path = `M${side},${y - 7} C${reach},${y - 24} ${reach},${y + 24} ${side},${y + 7}`;
  return { x: side + loopWidth + labelWidth / 2, y, path };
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
