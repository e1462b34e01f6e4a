// Layout takes long enough to hold up the page, so it is done in a worker.

import type { Layout } from "./geometry";
import type { Graph } from "./graph";

let worker: Worker | undefined;
/** The worker answers in order. */
const waiting: { resolve(layout: Layout): void; reject(cause: Error): void }[] = [];

function start() {
  const started = new Worker(new URL("./layout.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data }: MessageEvent<Layout>) => waiting.shift()?.resolve(data);
  started.onerror = ({ message }) => {
    started.terminate();
    worker = undefined;
    for (const { reject } of waiting.splice(0)) reject(new Error(message ?? "its script is missing"));
  };
  return started;
}

export function place(graph: Graph) {
  worker ??= start();
  worker.postMessage(graph);
  return new Promise<Layout>((resolve, reject) => waiting.push({ resolve, reject }));
}
