// The worker that lays out graphs.

import type { Graph } from "./graph";
import { inLayers } from "./layers";
import { byStress } from "./stress";

/** Beyond these, layers take long to arrange and make a picture far wider than it is high. */
const MOST_LAYERED_NODES = 60;
const MOST_LAYERED_EDGES = 120;

self.onmessage = ({ data: graph }: MessageEvent<Graph>) => {
  const isSmall = graph.nodes.length <= MOST_LAYERED_NODES && graph.edges.length <= MOST_LAYERED_EDGES;
  self.postMessage(isSmall ? inLayers(graph) : byStress(graph));
};
