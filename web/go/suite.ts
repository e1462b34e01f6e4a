// A document of contexts and snippets: its programs, and the jobs that check them.

import { defaultGoCheck, defaultGoSynth } from "../generated/defaults";
import type { File, GoProgram, Job, Report } from "../generated/types";
import type { Bench } from "../shell/bench";
import { download } from "../shell/download";
import type { Case, Splitter } from "../shell/engine";
import { messageOf } from "../shell/format";

/** So that one endless program does not hold up the matrix. Opening it searches further. */
const STATES_PER_CELL = 200_000;

const suiteTexts = import.meta.glob<string>("../../crates/go/suite/*/*.go", {
  query: "?raw",
  import: "default",
  eager: true,
});

const SUITE_TITLE = `// The built-in benchmark suite
// Ten contexts and eighteen snippets, correct ones among them. Download it to test a checker of your own.
`;

export const builtInSuite: Case = {
  files: Object.entries(suiteTexts).map(([path, text], index) => ({
    name: path.replace(/^.*\/suite\//, ""),
    text: index === 0 ? SUITE_TITLE + text : text,
  })),
};

/** By the engine's own rule: a `// type =` line counts unless the file has a package clause and no hole `CS`. */
export function isSuite(files: File[]) {
  const isProgram = (text: string) => /^\s*package\s/m.test(text) && !/\bCS\b/.test(text);
  return files.some(({ text }) => /^\s*\/\/\s*type\s*=/m.test(text) && !isProgram(text));
}

const programOfPart = new WeakMap<Job, GoProgram>();

export function programOf(part: Job) {
  return programOfPart.get(part);
}

function programsIn(reports: Report[]): GoProgram[] {
  return reports.flatMap((report) => (report.type === "go" && report.view === "program" ? [report] : []));
}

export function caseOf({ name, source }: GoProgram): Case {
  return { files: [{ name: `${name}.go`, text: source }] };
}

/** One check for each program. A suite with a fault stays whole, to report it. */
export async function split(job: Job, { run }: Splitter) {
  if (job.verb !== "synth") return undefined;
  const parts = programsIn(await run(job)).map((program) => {
    const options = { ...defaultGoCheck, max_states: STATES_PER_CELL };
    const part: Job = { engine: "go", verb: "check", options, files: caseOf(program).files, limits: job.limits };
    programOfPart.set(part, program);
    return part;
  });
  return parts.length > 0 ? parts : undefined;
}

/** Laid out as `smallscope go synth --out` does. */
export async function downloadSuite(bench: Bench) {
  try {
    const job = bench.jobFor({ engine: "go", verb: "synth", options: defaultGoSynth });
    const [reports, { strToU8, zipSync }] = await Promise.all([bench.ask(job), import("fflate")]);
    const programs = programsIn(reports);
    if (programs.length === 0) return bench.notify(reports[0]?.message ?? "There are no programs.");
    const files = programs.map(({ name, source }) => [`${name}/main.go`, strToU8(source)]);
    const archive = zipSync({ "go.mod": strToU8("module benchmark\n\ngo 1.22\n"), ...Object.fromEntries(files) });
    download("suite.zip", archive.slice());
  } catch (error) {
    bench.notify(messageOf(error));
  }
}
