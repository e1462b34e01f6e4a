// The engine's tasks as the playground sets them up, and the parts of their reports.

import { defaultTracesAnalyze, defaultTracesExperiment } from "../generated/defaults";
import type { File, Job, Range, Report, TracesDetails, TracesGlance, TracesInputs } from "../generated/types";
import type { Splitter } from "../shell/engine";

export const EXACT = "exact";

/** Enough for the plot to fill in smoothly, and few enough that making the cases anew for each does not count. */
const PARTS_PER_WORKER = 10;
/** A browser's clock ticks every 0.1 ms, and most analyses take a twentieth of that. */
const LEAST_TRY_MS = 0.1;
/** For each analysis of an experiment, where the user has set no limit. */
const CASE_SECONDS = 10;

export function analysis(config: string | null = null) {
  return { engine: "traces", verb: "analyze", options: { ...defaultTracesAnalyze, config } } as const;
}

export function experiment(files: File[]) {
  const runs = { ...defaultTracesExperiment.runs, config: filesWith("@explore_option", files)[0] ?? null };
  return { engine: "traces", verb: "experiment", options: { ...defaultTracesExperiment, runs, tries: 1 } } as const;
}

export function filesWith(section: string, files: File[]) {
  return files.filter(({ name, text }) => /\.h[cs]f$/i.test(name) && text.includes(section)).map(({ name }) => name);
}

/** The results of an experiment, which are plotted beside those of the next. */
export function isTable({ text }: File) {
  return /^\ufeff?name[;,]kind[;,]verdict/.test(text);
}

export function isTrace(file: File) {
  return /\.(htf|csv|tsv|jsonl|ndjson|json|log)([._-][\d-]+)*$/i.test(file.name) && !isTable(file);
}

/** A link may say which files are the model and the multi-traces. That must not leave out a tab that was added since. */
export function coveringAll(inputs: TracesInputs, files: File[]): TracesInputs {
  const named = [inputs.model, ...inputs.traces.flatMap(({ name, logs }) => [name, ...logs])];
  const others = files.filter((file) => !named.includes(file.name) && !isTable(file)).map(({ name }) => name);
  const model = others.some((name) => /\.hif$/i.test(name)) ? null : inputs.model;
  return { ...inputs, model, traces: others.every((name) => /\.h[sic]f$/i.test(name)) ? inputs.traces : [] };
}

export function blamedPlaces({ conflict, breach }: TracesGlance): (Range & { file: string })[] {
  return conflict?.stretches ?? breach?.events ?? [];
}

export function splitExperiment(job: Job, { workers }: Splitter) {
  if (job.engine !== "traces" || job.verb !== "experiment") return undefined;
  const parts = PARTS_PER_WORKER * workers;
  const least_try_ms = Math.max(job.options.least_try_ms, LEAST_TRY_MS);
  const limits = { ...job.limits, timeout: job.limits.timeout ?? CASE_SECONDS };
  return Array.from({ length: parts }, (_, part): Job => {
    return { ...job, limits, options: { ...job.options, least_try_ms, part: [part, parts], case: null } };
  });
}

export function detailsOf<View extends TracesDetails["view"]>(report: Report | undefined, view: View) {
  return report?.type === "traces" && report.view === view
    ? (report as Extract<Report, { type: "traces"; view: View }>)
    : undefined;
}
