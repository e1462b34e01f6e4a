import type { Engine, Listing } from "./shell/engine";

/** A new visitor sees the first. */
const catalogue: Omit<Listing, "load" | "wasmUrl">[] = [
  { id: "alloy", name: "Alloy", purpose: "Check and repair relational models" },
  { id: "traces", name: "Traces", purpose: "Check distributed logs against a sequence diagram" },
  { id: "threads", name: "Threads", purpose: "Find and repair races and deadlocks in C" },
  { id: "go", name: "Go", purpose: "Find deadlocks, leaks, panics and races in Go" },
  { id: "alpha", name: "αProlog", purpose: "Test theorems about languages with binders" },
];

const folders = import.meta.glob<Engine>(["./*/index.ts", "!./npm/*"], { import: "engine" });
const modules = import.meta.glob<string>("./generated/*/engine_bg.wasm", {
  query: "?url",
  import: "default",
  eager: true,
});

/** The engines of this build, which `cargo xtask --engine` may have limited. */
export const engines: Listing[] = catalogue.flatMap((entry) => {
  const load = folders[`./${entry.id}/index.ts`];
  const wasmUrl = modules[`./generated/${entry.id}/engine_bg.wasm`];
  return load && wasmUrl ? [{ ...entry, wasmUrl, load }] : [];
});
