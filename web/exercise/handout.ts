import { defaultAlloyRun } from "../generated/defaults";
import type { File, Job, Report, Task } from "../generated/types";
import type { Bench } from "../shell/bench";
import { messageOf } from "../shell/format";
import { taskOf } from "../shell/jobs";
import { BRIEF_FILE, briefFile, briefOf, MARKING_VERSION, roleOf } from "./brief";
import { hidesText } from "./markers";

/** Whether students must not be given these files as they are. An Alloy4Fun model has no brief, but has secrets. */
export function isTeachersCopy(files: File[]) {
  const role = roleOf(files);
  // An answer that was opened from a class's marks has the lines for marking only in its sealed file.
  if (role === "student") return briefOf(files).version === MARKING_VERSION;
  return role === "teacher" || files.some(hidesText);
}

export async function linkTo(bench: Bench, job: Job) {
  return new URL(location.pathname + (await bench.pool.call("encodeLink", job)), location.href).href;
}

/** The judge takes Alloy's options from `run` alone. */
function judgeFor(task: Task): Task {
  if (task.engine !== "alloy" || task.verb !== "repair") return task;
  const no_overflow = task.options.no_overflow ?? task.options.strategy === "beafix";
  return { engine: "alloy", verb: "run", options: { ...defaultAlloyRun, no_overflow } };
}

/** The job that seals the document, with its present options as those that answers are judged with. */
export function withJudge(bench: Bench): Job {
  const given = bench.files.all.value;
  const brief = briefFile({ ...briefOf(given), judge: judgeFor(bench.task.value) });
  const files = [...given.filter(({ name }) => name !== BRIEF_FILE), brief];
  return { engine: "exercise", verb: "seal", files, limits: bench.limits.value };
}

/** The student's document, or the report of what is wrong with the exercise. */
export async function seal(bench: Bench): Promise<Report | undefined> {
  return (await bench.ask(withJudge(bench)))[0];
}

export function handoutIn(report: Report | undefined) {
  return report?.type === "exercise" && report.view === "handout" ? report : undefined;
}

/** The student's document. Rejects with what is wrong with the exercise. */
export async function jobForStudents(bench: Bench) {
  const report = await seal(bench);
  const handout = handoutIn(report);
  if (!handout) throw new Error(report?.message);
  return handout.job;
}

/** Opens what a student starts from, as a new document. */
export async function openHandout(bench: Bench) {
  try {
    const job = await jobForStudents(bench);
    bench.open({ files: job.files, task: taskOf(job) });
  } catch (error) {
    bench.notify(messageOf(error));
  }
}
