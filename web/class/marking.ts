import { batch, signal } from "@preact/signals";
import { BRIEF_FILE, briefFile, briefOf } from "../exercise/brief";
import type { Mark, Mistakes, Row, Scheme, Submission } from "../generated/class";
import type { Job } from "../generated/types";
import { messageOf } from "../shell/format";
import { BATCH_MS } from "../shell/search";
import { onAllCores, WORKERS } from "../shell/workers/pool";
import { classPool } from "./calls";

/** A search for a repair has only a few seconds, so it needs a core, and it fills what memory it is given. */
const REPAIRS_AT_ONCE = Math.min(WORKERS, 2);
const REPAIR_MEMORY_MB = 32;
const UNJUDGED: Mark = { is: "unjudged" };

export type Phase = { is: "reading" | "marking" | "grouping" | "done" | "stopped" } | { is: "failed"; cause: string };

/** One class being marked, and what is known of it so far. */
export class Marking {
  readonly phase = signal<Phase>({ is: "reading" });
  readonly scheme = signal<Scheme | undefined>(undefined);
  readonly submissions = signal<Submission[]>([]);
  /** For each submission, once it is marked. */
  readonly rows = signal<(Row | undefined)[]>([]);
  /** For each goal, once its answers are grouped. */
  readonly mistakes = signal<(Mistakes | undefined)[]>([]);

  private readonly stopper = new AbortController();
  private readonly marked: (Row | undefined)[] = [];
  private readonly repairs = new Map<string, string | undefined>();
  /** The end of each queue of repairs. */
  private readonly queues = Array.from({ length: REPAIRS_AT_ONCE }, (): Promise<unknown> => Promise.resolve());

  constructor(exercise: Job, dropped: File[]) {
    const ticker = setInterval(() => this.showRows(), BATCH_MS);
    this.stopper.signal.addEventListener("abort", () => clearInterval(ticker));
    this.run(exercise, dropped).then(
      () => this.finish({ is: "done" }),
      (error) => this.finish({ is: "failed", cause: messageOf(error) }),
    );
  }

  get isRunning() {
    return ["reading", "marking", "grouping"].includes(this.phase.value.is);
  }

  stop() {
    this.finish({ is: "stopped" });
  }

  /** The table of `smallscope grade`. It has every submission: one that was not reached is undecided. */
  csv({ goals }: Scheme) {
    const unreached = (name: string) => rowWithout(goals, name, "Marking was stopped before this answer.");
    const rows = this.submissions.value.map(({ name }, index) => this.rows.value[index] ?? unreached(name));
    return classPool.call("table", { goals, rows });
  }

  /** A student's answer as a document, under the student's name. */
  documentOf({ job, editable }: Scheme, index: number): Job {
    const { name, files } = this.submissions.value[index] ?? { name: "", files: [] };
    const brief = briefOf(job.files);
    const titled = briefFile({ ...brief, title: [name, brief.title].filter(Boolean).join(": ") });
    const fixed = job.files.filter((file) => !editable.includes(file.name) && file.name !== BRIEF_FILE);
    return { ...job, files: [...files, ...fixed, titled] };
  }

  explain(scheme: Scheme, index: number, goal: string, signal: AbortSignal) {
    return classPool.call("explain", { scheme, files: this.filesOf(index), goal }, { signal });
  }

  async repair(scheme: Scheme, index: number, goal: string, signal: AbortSignal) {
    const key = `${index} ${goal}`;
    if (!this.repairs.has(key)) {
      const job = { ...scheme.job, limits: { ...scheme.job.limits, memory_mb: REPAIR_MEMORY_MB } };
      const miss = { scheme: { ...scheme, job }, files: this.filesOf(index), goal };
      const turn = Promise.resolve(this.queues.shift()).then(() => classPool.call("repair", miss, { signal }));
      this.queues.push(turn.catch(() => {}));
      this.repairs.set(key, await turn);
    }
    return this.repairs.get(key);
  }

  private filesOf(index: number) {
    return this.submissions.value[index]?.files ?? [];
  }

  private async run(exercise: Job, files: File[]) {
    const { signal } = this.stopper;
    const scheme = await classPool.call("scheme", exercise, { signal });
    const submissions = await classPool.call("collect", { scheme, files }, { signal });
    if (submissions.length === 0) throw new Error("There is no submission in these files.");
    batch(() => {
      this.scheme.value = scheme;
      this.submissions.value = submissions;
      this.phase.value = { is: "marking" };
    });
    await onAllCores(submissions, async (submission, index) => {
      this.marked[index] = await classPool.call("mark", { scheme, submission }, { signal }).catch((error) => {
        signal.throwIfAborted();
        // An answer that crashes its worker costs its own row.
        return rowWithout(scheme.goals, submission.name, messageOf(error));
      });
    });
    this.phase.value = { is: "grouping" };
    const shares = Math.min(WORKERS, scheme.goals.length);
    await Promise.all(
      Array.from({ length: shares }, (_, share) => this.group(scheme, (goal) => goal % shares === share)),
    );
  }

  /** Groups the answers to some of the goals. */
  private async group(scheme: Scheme, isOwn: (goal: number) => boolean) {
    const answers = this.marked.map((row, index) => ({
      files: this.filesOf(index),
      marks: row?.marks.map((mark, goal) => (isOwn(goal) ? mark : UNJUDGED)) ?? [],
    }));
    const found = await classPool.call("mistakes", { scheme, answers }, { signal: this.stopper.signal });
    this.mistakes.value = found.map((mistakes, goal) => (isOwn(goal) ? mistakes : this.mistakes.value[goal]));
  }

  private showRows() {
    const count = (rows: (Row | undefined)[]) => rows.filter(Boolean).length;
    if (count(this.marked) > count(this.rows.value)) this.rows.value = [...this.marked];
  }

  private finish(phase: Phase) {
    if (!this.isRunning) return;
    this.stopper.abort();
    batch(() => {
      this.showRows();
      this.phase.value = phase;
    });
  }
}

function rowWithout(goals: string[], name: string, remark: string): Row {
  return { name, outcome: "undecided", marks: goals.map(() => ({ is: "undecided" })), remark };
}
