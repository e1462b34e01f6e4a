// Boxes, and the edges between boxes that stand wherever they do.

import type { FieldEdge } from "./graph";

// The picture's text is monospaced, so its size is known without measuring it.
const CHARACTER_WIDTH = 7.2;
const LINE_HEIGHT = 16;
/** How far apart the middles of two edges are that join the same atoms. */
const EDGE_SPACING = 26;
export const LOOP_WIDTH = 26;
export const MARGIN = 12;

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

/** Its point is the centre of its labels. */
export interface Route extends Point {
  path: string;
}

/** By the keys of the nodes and edges. */
export interface Layout {
  width: number;
  height: number;
  boxes: Map<string, Box>;
  routes: Map<string, Route>;
}

export function sizeOf(lines: string[], paddingX: number, paddingY: number) {
  const columns = lines.reduce((longest, line) => Math.max(longest, line.length), 0);
  return { width: columns * CHARACTER_WIDTH + paddingX, height: lines.length * LINE_HEIGHT + paddingY };
}

export function nodeSize(lines: string[]) {
  return sizeOf(lines, 28, 14);
}

/** The room that a loop and its labels take on its node's right. */
export function loopWidth({ lines }: FieldEdge) {
  return LOOP_WIDTH + sizeOf(lines, 8, 0).width;
}

/** Each edge goes straight, whatever is in its way. Those that join the same atoms bend apart. */
export function directRoutes(edges: FieldEdge[], boxes: Map<string, Box>) {
  const bundles = new Map<string, FieldEdge[]>();
  for (const edge of edges) {
    const ends = JSON.stringify([edge.from, edge.to].sort());
    bundles.set(ends, [...(bundles.get(ends) ?? []), edge]);
  }
  const routes = new Map<string, Route>();
  for (const bundle of bundles.values()) {
    let reach = 0;
    for (const [index, edge] of bundle.entries()) {
      const from = boxes.get(edge.from);
      const to = boxes.get(edge.to);
      if (!from || !to) continue;
      if (edge.from === edge.to) {
        routes.set(edge.key, loop(from, reach + LOOP_WIDTH, loopWidth(edge) - LOOP_WIDTH));
        reach += loopWidth(edge);
      } else {
        const side = edge.from < edge.to ? 1 : -1;
        routes.set(edge.key, arc(from, to, side * (index - (bundle.length - 1) / 2) * EDGE_SPACING));
      }
    }
  }
  return routes;
}

function loop({ x, y, width }: Box, extent: number, labelWidth: number): Route {
  const side = x + width / 2;
  const reach = side + extent * 1.3;
  const path = `M${side},${y - 7} C${reach},${y - 24} ${reach},${y + 24} ${side},${y + 7}`;
  return { x: side + extent + labelWidth / 2, y, path };
}

/** Its middle lies `bend` beside the straight line. */
function arc(from: Box, to: Box, bend: number): Route {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const near = border(from, to);
  const far = border(to, from);
  const control = {
    x: (near.x + far.x) / 2 - (2 * bend * (to.y - from.y)) / length,
    y: (near.y + far.y) / 2 + (2 * bend * (to.x - from.x)) / length,
  };
  const start = border(from, control);
  const end = border(to, control);
  return {
    x: (start.x + 2 * control.x + end.x) / 4,
    y: (start.y + 2 * control.y + end.y) / 4,
    path: `M${start.x},${start.y} Q${control.x},${control.y} ${end.x},${end.y}`,
  };
}

/** Where the line from a box's centre to a point leaves the box. */
function border({ x, y, width, height }: Box, towards: Point): Point {
  const share = Math.min(1, width / 2 / Math.abs(towards.x - x), height / 2 / Math.abs(towards.y - y));
  return { x: x + (towards.x - x) * share, y: y + (towards.y - y) * share };
}
