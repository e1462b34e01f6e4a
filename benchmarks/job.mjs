// Runs the job on standard input with the playground's wasm module, and prints its first report with the seconds of each call.
// Usage: node job.mjs < JOB.json, after `cargo xtask wasm`.

import { readFileSync } from "node:fs";

const CALLS = 3;

const job = JSON.parse(readFileSync(0, "utf8"));
const folder = new URL(`../web/generated/${job.engine}/`, import.meta.url);
const { initSync, run } = await import(new URL("engine.js", folder));
initSync({ module: readFileSync(new URL("engine_bg.wasm", folder)) });
let report;
const calls = Array.from({ length: CALLS }, () => {
  const start = performance.now();
  [report] = run(job);
  return (performance.now() - start) / 1000;
});
console.log(JSON.stringify({ ...report, calls }));
