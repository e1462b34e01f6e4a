import type { Report, Warning } from "../generated/types";
import type { Result } from "./search";

function keyOf({ file, line, column, message }: Warning) {
  return JSON.stringify([file, line, column, message]);
}

export function distinct(warnings: Warning[]) {
  return [...new Map(warnings.map((warning) => [keyOf(warning), warning])).values()];
}

/** A warning about a whole program is in each of its results, and only the first of those shows it. */
export function firstToldIn({ warnings }: Report, results: Result[]) {
  if (warnings.length === 0) return warnings;
  // A view may pass on a copy of its report, but the list is the same.
  const own = results.findIndex(({ report }) => report.warnings === warnings);
  const told = new Set(results.slice(0, Math.max(own, 0)).flatMap(({ report }) => report.warnings.map(keyOf)));
  return warnings.filter((warning) => !told.has(keyOf(warning)));
}
