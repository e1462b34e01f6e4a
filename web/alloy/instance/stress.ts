// The layout of a large graph: any two atoms are about as far apart as the shortest path between them is long.
// After Zheng, Pawar and Goodman, "Graph Drawing by Stochastic Gradient Descent", 2018. No two boxes overlap.

import { type Box, directRoutes, type Layout, loopWidth, MARGIN, nodeSize } from "./geometry";
import type { Graph } from "./graph";

const ROUNDS = 30;
/** The rate of the last round, at which neighbours move by this share of their error. */
const LAST_RATE = 0.1;
/** What an edge is longer than its atoms are wide. */
const LABEL_ROOM = 50;
const GAP = 18;
/** The least area of a component, in multiples of that of its boxes. */
const AIRINESS = 3;
/** The width of the whole, to its height. */
const ASPECT = 1.3;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A box with the room for its loops. */
interface Body extends Box {
  key: string;
  loops: number;
  neighbours: Body[];
}

export function byStress({ nodes, edges }: Graph): Layout {
  const bodies = new Map<string, Body>();
  for (const { key, lines } of nodes)
    bodies.set(key, { key, x: 0, y: 0, ...nodeSize(lines), loops: 0, neighbours: [] });
  for (const edge of edges) {
    const from = bodies.get(edge.from);
    const to = bodies.get(edge.to);
    if (!from || !to) continue;
    if (from === to) {
      from.loops += loopWidth(edge);
      from.width += loopWidth(edge);
    } else {
      from.neighbours.push(to);
      to.neighbours.push(from);
    }
  }
  const random = seededRandom();
  const components = componentsOf([...bodies.values()]);
  for (const component of components) {
    relax(component, random);
    spread(component);
    separate(component);
  }
  const size = pack(components);
  const boxes = new Map<string, Box>();
  for (const { key, x, y, width, height, loops } of bodies.values()) {
    boxes.set(key, { x: x - loops / 2, y, width: width - loops, height });
  }
  return { ...size, boxes, routes: directRoutes(edges, boxes) };
}

/** The same graph always gets the same picture. */
function seededRandom() {
  let state = 1;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

/** A map visits what is added while it is iterated, which makes this a breadth-first search. */
function distancesFrom(start: Body) {
  const distances = new Map([[start, 0]]);
  for (const [body, distance] of distances) {
    for (const next of body.neighbours) if (!distances.has(next)) distances.set(next, distance + 1);
  }
  return distances;
}

function componentsOf(bodies: Body[]) {
  const left = new Set(bodies);
  const components: Body[][] = [];
  for (const start of left) {
    const component = [...distancesFrom(start).keys()];
    for (const body of component) left.delete(body);
    components.push(component);
  }
  return components;
}

/** Places the centres, with an edge as the unit of length. */
function relax(component: Body[], random: () => number) {
  const pairs: { one: Body; other: Body; distance: number }[] = [];
  let diameter = 1;
  for (const one of component) {
    one.x = random();
    one.y = random();
    for (const [other, distance] of distancesFrom(one)) {
      if (one.key < other.key) pairs.push({ one, other, distance });
      diameter = Math.max(diameter, distance);
    }
  }
  for (let round = 0; round < ROUNDS; round++) {
    const rate = diameter ** 2 * (LAST_RATE / diameter ** 2) ** (round / (ROUNDS - 1));
    // Each pair is drawn from those that are left, and then swapped out of them.
    for (let left = pairs.length; left > 0; left--) {
      const drawn = Math.floor(random() * left);
      const pair = pairs[drawn];
      if (!pair) continue;
      pairs[drawn] = pairs[left - 1] ?? pair;
      pairs[left - 1] = pair;
      const { one, other, distance } = pair;
      const dx = one.x - other.x;
      const dy = one.y - other.y;
      const length = Math.sqrt(dx * dx + dy * dy) || 1;
      const shift = (Math.min(1, rate / distance ** 2) * (length - distance)) / (2 * length);
      one.x -= shift * dx;
      one.y -= shift * dy;
      other.x += shift * dx;
      other.y += shift * dy;
    }
  }
}

/** Scales a component about its middle, so that its labels and its boxes have room. */
function spread(component: Body[]) {
  const mean = (measure: (body: Body) => number) =>
    component.reduce((sum, body) => sum + measure(body), 0) / component.length;
  const middle = { x: mean(({ x }) => x), y: mean(({ y }) => y) };
  const needed = AIRINESS * component.length * mean(({ width, height }) => (width + GAP) * (height + GAP));
  // That of an evenly filled disc, and at least that of one edge.
  const area = 2 * Math.PI * mean(({ x, y }) => (x - middle.x) ** 2 + (y - middle.y) ** 2);
  const unit = Math.max(mean(({ width }) => width) + LABEL_ROOM, Math.sqrt(needed / Math.max(1, area)));
  for (const body of component) {
    body.x = (body.x - middle.x) * unit;
    body.y = (body.y - middle.y) * unit;
  }
}

/** From the middle outwards, each box moves along a spiral to the first place that is free. */
function separate(component: Body[]) {
  const placed: Body[] = [];
  const overlap = (one: Box, other: Box) =>
    Math.abs(one.x - other.x) < (one.width + other.width) / 2 + GAP &&
    Math.abs(one.y - other.y) < (one.height + other.height) / 2 + GAP;
  for (const body of component.toSorted((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y))) {
    const { x, y } = body;
    for (let turn = 1; placed.some((other) => overlap(body, other)); turn++) {
      body.x = x + 3 * turn * Math.cos(turn * GOLDEN_ANGLE);
      body.y = y + 3 * turn * Math.sin(turn * GOLDEN_ANGLE);
    }
    placed.push(body);
  }
}

/** Sets the components in rows, the highest first, and gives the size of the whole. */
function pack(components: Body[][]) {
  const parts = components.map((bodies) => {
    const left = Math.min(...bodies.map(({ x, width }) => x - width / 2));
    const top = Math.min(...bodies.map(({ y, height }) => y - height / 2));
    const width = Math.max(...bodies.map(({ x, width }) => x + width / 2)) - left + GAP;
    const height = Math.max(...bodies.map(({ y, height }) => y + height / 2)) - top + GAP;
    return { bodies, left, top, width, height };
  });
  const area = parts.reduce((sum, { width, height }) => sum + width * height, 0);
  const rowWidth = Math.max(Math.sqrt(area * ASPECT), ...parts.map(({ width }) => width));
  const corner = { x: 0, y: 0 };
  const size = { width: 0, height: 0 };
  for (const { bodies, left, top, width, height } of parts.toSorted((a, b) => b.height - a.height)) {
    if (corner.x + width > rowWidth) {
      corner.x = 0;
      corner.y = size.height;
    }
    for (const body of bodies) {
      body.x += MARGIN + corner.x - left;
      body.y += MARGIN + corner.y - top;
    }
    corner.x += width;
    size.width = Math.max(size.width, corner.x);
    size.height = Math.max(size.height, corner.y + height);
  }
  return { width: size.width - GAP + 2 * MARGIN, height: size.height - GAP + 2 * MARGIN };
}
