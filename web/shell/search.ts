import { batch, signal } from "@preact/signals";
import type { Job, Progress, Report } from "../generated/types";
import type { Engine } from "./engine";
import { messageOf } from "./format";
import { distinct } from "./warnings";
import { onAllCores, WORKERS, type WorkerPool } from "./workers/pool";
import type { JobEvent } from "./workers/protocol";

/** Reports that come faster than this are shown in batches, so that drawing them does not hold up the page. */
export const BATCH_MS = 100;

export type Phase =
  { is: "running" } | { is: "done"; ms: number } | { is: "stopped"; ms: number } | { is: "failed"; cause: string };

export interface Result {
  /** The part that gave the report, and its place among the parts. */
  job: Job;
  part: number;
  report: Report;
}

/** One job from its start, and what it has produced so far. */
export class Search {
  readonly phase = signal<Phase>({ is: "running" });
  /** In the order of arrival. It only ever grows, so a view may draw just what is new. */
  readonly results = signal<Result[]>([]);
  /** What the engine has cut the job into, or the job alone. */
  readonly parts = signal<Job[]>([]);
  readonly partsDone = signal(0);
  /** Towards the next report of a job that runs whole. */
  readonly progress = signal<Progress | undefined>(undefined);
  readonly startedAt = performance.now();
  /** It follows the typing, and nobody has asked for it. So it must not draw the user away from the editor. */
  isUnasked = false;
  private readonly stopper = new AbortController();
  private readonly unshown: Result[] = [];
  private done = 0;
  private pause?: ReturnType<typeof setTimeout>;

  constructor(
    readonly job: Job,
    engine: Engine,
    pool: WorkerPool,
    /** What the user has chosen to see of the results. */
    readonly shown = new Map<string, string>(),
  ) {
    this.run(engine, pool).then(
      () => this.finish({ is: "done", ms: performance.now() - this.startedAt }),
      (error) => this.finish({ is: "failed", cause: messageOf(error) }),
    );
  }

  /** Of all results so far, each once. */
  get warnings() {
    return distinct(this.results.value.flatMap(({ report }) => report.warnings));
  }

  get running() {
    return this.phase.value.is === "running";
  }

  stop() {
    this.finish({ is: "stopped", ms: performance.now() - this.startedAt });
  }

  private async run(engine: Engine, pool: WorkerPool) {
    const { signal } = this.stopper;
    const splitter = { workers: WORKERS, run: (job: Job) => pool.call("run", job, { signal }) };
    const parts = (await engine.split?.(this.job, splitter)) ?? [this.job];
    this.parts.value = parts;
    await onAllCores(parts, async (job, part) => {
      await pool.call("stream", job, { signal, onEvent: (event) => this.receive(event, job, part) });
      this.done += 1;
      this.showSoon();
    });
  }

  private finish(phase: Phase) {
    if (!this.running) return;
    this.stopper.abort();
    batch(() => {
      this.show();
      this.phase.value = phase;
    });
  }

  private receive(event: JobEvent, job: Job, part: number) {
    if (this.parts.value.length === 1) this.progress.value = "progress" in event ? event.progress : undefined;
    if (!("report" in event)) return;
    this.unshown.push({ job, part, report: event.report });
    this.showSoon();
  }

  private showSoon() {
    if (this.pause !== undefined) return;
    this.show();
    this.pause = setTimeout(() => {
      this.pause = undefined;
      if (this.unshown.length > 0 || this.done > this.partsDone.value) this.showSoon();
    }, BATCH_MS);
  }

  private show() {
    this.partsDone.value = this.done;
    if (this.unshown.length > 0) this.results.value = this.results.value.concat(this.unshown.splice(0));
  }
}
