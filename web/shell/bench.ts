import { batch, computed, type Signal, signal } from "@preact/signals";
import type { ComponentType } from "preact";
import type { Job, Limits, Range, Report, Task } from "../generated/types";
import type { Editor } from "./editor/editor";
import type { Case, Engine } from "./engine";
import { Files } from "./files";
import { messageOf } from "./format";
import { isEqual, sameFiles, taskOf } from "./jobs";
import { Search } from "./search";
import { SHOWN_FILE } from "./shown";
import type { Draft } from "./storage/drafts";
import { distinct } from "./warnings";
import type { WorkerPool } from "./workers/pool";

const TYPING_PAUSE_MS = 200;

/** A range, or a whole line. Without a file, it is in the main one. */
export type Place = { file?: string; line: number } & Partial<Range>;

export interface Inspection {
  job: Job;
  report: Report;
}

/** What a bench needs from the workspace around it. */
export interface Surroundings {
  notify(message: string): void;
  open(derived: Job): void;
}

/** A view that takes the place of a document's panes, as the marks of a class do. */
export interface Cover {
  View: ComponentType;
  /** Gets what is dropped on the page. */
  takeFiles(files: File[]): void;
  close(): void;
}

type TaskWithOptions = Extract<Task, { options: object }>;

/** The options of one verb. Changing them makes that verb the one that a link starts. */
export interface Verb<Options> {
  options: Options;
  change(changes: Partial<Options>): void;
  start(changes?: Partial<Options>): void;
}

/** One open document: its files, its settings and its latest search. This is all that an engine's views work with. */
export class Bench {
  readonly files: Files;
  /** The task last run or set up, which a link reproduces. */
  readonly task: Signal<Task>;
  readonly limits: Signal<Limits>;
  /** The latest answer to the engine's `inspectTask`, which may be for an earlier text. */
  readonly inspection = signal<Inspection | undefined>(undefined);
  /** The latest of those that was not an error. */
  readonly soundInspection = signal<Inspection | undefined>(undefined);
  readonly search = signal<Search | undefined>(undefined);
  /** The whole document, as it is saved and shared. */
  readonly job = computed<Job>(() => ({ ...this.jobFor(this.task.value), files: this.files.all.value }));
  /** How often the user has changed an option. Starting another verb changes the task too, but not this. */
  readonly optionChanges = signal(0);
  readonly cover = signal<Cover | undefined>(undefined);

  private readonly lastTaskOfVerb = new Map<string, Task>();
  /** The verbs whose options the user sets. Any other takes its own from those. */
  private readonly settableVerbs = new Set<string>();
  private optionChangesAtStart = 0;
  private inspector?: AbortController;
  private typingTimer?: ReturnType<typeof setTimeout>;
  private readonly subscriptions: (() => void)[];

  constructor(
    readonly engine: Engine,
    readonly pool: WorkerPool,
    /** As it was opened. */
    readonly draft: Draft,
    private readonly surroundings: Surroundings,
  ) {
    this.files = new Files(engine, draft.job.files, (name) => engine.assistance?.(this, name));
    this.task = signal(taskOf(draft.job));
    this.limits = signal(draft.job.limits);
    for (const task of draft.otherTasks ?? []) this.lastTaskOfVerb.set(task.verb, task);
    this.subscriptions = [
      this.task.subscribe((task) => this.lastTaskOfVerb.set(task.verb, task)),
      computed(() => JSON.stringify(this.search.value?.warnings ?? [])).subscribe(() => this.annotate()),
      this.files.all.subscribe(() => {
        clearTimeout(this.typingTimer);
        this.typingTimer = setTimeout(() => this.inspect(), this.inspector ? TYPING_PAUSE_MS : 0);
      }),
    ];
  }

  /** The editor on show. */
  get editor() {
    return this.files.active.value;
  }

  /** The verbs other than the task's, with their options as the user left them. */
  get otherTasks() {
    return [...this.lastTaskOfVerb.values()].filter(({ verb }) => verb !== this.task.value.verb);
  }

  /** A verb's options as the user last left them, given its task with the defaults. */
  verb<T extends TaskWithOptions>(defaults: T): Verb<T["options"]> {
    this.settableVerbs.add(defaults.verb);
    const current = (): T["options"] => {
      const task = this.task.value.verb === defaults.verb ? this.task.value : this.lastTaskOfVerb.get(defaults.verb);
      return { ...defaults.options, ...(task as T | undefined)?.options };
    };
    const change = (changes?: Partial<T["options"]>) => {
      const options = { ...current(), ...changes };
      batch(() => {
        if (JSON.stringify(options) !== JSON.stringify(current())) this.optionChanges.value += 1;
        this.task.value = { ...defaults, options } as T;
      });
    };
    const start = (changes?: Partial<T["options"]>) => {
      change(changes);
      this.run();
    };
    return { options: current(), change, start };
  }

  /** Starts a task on the present files, in place of the last search. */
  run(task = this.task.value, { isUnasked = false } = {}) {
    this.task.value = task;
    this.optionChangesAtStart = this.optionChanges.value;
    this.search.value?.stop();
    this.search.value = Object.assign(new Search(this.jobFor(task), this.engine, this.pool), { isUnasked });
  }

  /** What has changed since the latest search, which had this job, began. */
  changedSince(job: Job) {
    const now = this.jobFor(
      this.task.value.verb === job.verb ? this.task.value : (this.lastTaskOfVerb.get(job.verb) ?? job),
    );
    const names = ({ files }: Job) => files.map(({ name }) => name);
    if (!isEqual(names(job), names(now))) return "files";
    if (!this.shows(job)) return "text";
    const isSetElsewhere = !this.settableVerbs.has(job.verb) && this.optionChanges.value !== this.optionChangesAtStart;
    return isSetElsewhere || !isEqual([taskOf(job), job.limits], [taskOf(now), now.limits]) ? "options" : undefined;
  }

  /** Renames a file, also in the options that name it. */
  rename(editor: Editor, name: string) {
    const renamed = (task: Task): Task => {
      if (!("options" in task)) return task;
      const options = JSON.parse(JSON.stringify(task.options), (_, value) => (value === editor.name ? name : value));
      return { ...task, options };
    };
    batch(() => {
      for (const [verb, task] of this.lastTaskOfVerb) this.lastTaskOfVerb.set(verb, renamed(task));
      this.task.value = renamed(this.task.value);
      this.files.rename(editor, name);
    });
  }

  coverWith(cover: Cover | undefined) {
    this.cover.value?.close();
    this.cover.value = cover;
  }

  /** Starts the task, and shows of the files and the results what a link's `view` says. */
  runAsLinked(view: Job["view"] = {}) {
    const shown = new Map(Object.entries(view as Record<string, string>));
    this.showFileOf({ file: shown.get(SHOWN_FILE) });
    shown.delete(SHOWN_FILE);
    this.search.value = new Search(this.jobFor(this.task.value), this.engine, this.pool, shown);
  }

  /** The whole document with what is on show. Choices among results count only if the link would give those results. */
  linked(): Job {
    const search = this.search.value;
    const isRepeated = search && JSON.stringify(search.job) === JSON.stringify(this.jobFor(this.task.value));
    const view = Object.fromEntries(isRepeated ? search.shown : []);
    if (this.editor !== this.files.editors.value[0]) view[SHOWN_FILE] = this.editor.name;
    return { ...this.job.value, ...(Object.keys(view).length > 0 && { view }) };
  }

  /** Repeats an earlier job on the present files, with any options that have been changed for its verb since. */
  runAgain(job: Job) {
    this.run(this.lastTaskOfVerb.get(job.verb) ?? taskOf(job));
  }

  /** Runs a job aside from the search, as for an export. */
  ask(job: Job, signal?: AbortSignal) {
    return this.pool.call("run", job, { signal });
  }

  /** Runs a task that answers with edits, and makes them. Its error, or the reason for no edits, becomes a notice. */
  async edit(task: Task) {
    const job = this.jobFor(task);
    try {
      const [report] = await this.ask(job);
      if (!report || !this.shows(job)) return;
      if (report.type === "edits" && report.edits.length > 0) {
        this.files.named(report.file)?.apply(report.edits);
        await this.inspect();
      } else {
        this.notify([report.message, report.diagnostics[0]?.help].filter(Boolean).join(" — "));
      }
    } catch (error) {
      this.notify(messageOf(error));
    }
  }

  /** Opens and runs a case made from this one, as a new document. This one stays as it is, behind a Back button. */
  open({ files, task = this.engine.firstTask(files) }: Case) {
    this.surroundings.open({ ...task, files, limits: this.limits.value });
  }

  notify(message: string) {
    this.surroundings.notify(message);
  }

  /** Shows a place's file, and selects the place. */
  reveal(place: Place) {
    this.showFileOf(place)?.select(wholeRange(place));
  }

  /** Lights up a place's lines and leaves the focus where it is, as when stepping. No place turns the light off. */
  point(place?: Place) {
    for (const editor of this.files.editors.peek()) editor.point(undefined);
    if (place) this.showFileOf(place)?.point(wholeRange(place));
  }

  /** Whether the editors hold the texts that `job` was about, so that the places in its reports are valid. */
  shows(job: Job) {
    return job.files.every(({ name, text }) => this.files.named(name)?.text.value === text);
  }

  jobFor(task: Task): Job {
    const files = this.files.all.value.filter(({ name }) => !this.engine.isForViews?.(name));
    return { ...task, files, limits: this.limits.value };
  }

  close() {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    clearTimeout(this.typingTimer);
    this.inspector?.abort();
    this.search.value?.stop();
    this.cover.value?.close();
    this.files.close();
  }

  private showFileOf({ file }: Partial<Place>) {
    const editor = this.files.editors.peek().find(({ name }) => file === undefined || name === file);
    if (editor) this.files.active.value = editor;
    return editor;
  }

  private inspectTaskFor(fileName: string) {
    return this.engine.inspectTaskFor?.(fileName) ?? this.engine.inspectTask;
  }

  private async inspect() {
    clearTimeout(this.typingTimer);
    this.inspector?.abort();
    this.inspector = new AbortController();
    const { signal } = this.inspector;
    const job = this.jobFor(this.inspectTaskFor(this.files.editors.value[0]?.name ?? ""));
    try {
      const report = await this.inspectEveryFile(job, signal);
      if (!report || !sameFiles(job.files, this.jobFor(job).files)) return;
      this.inspection.value = { job, report };
      if (report.verdict !== "error") this.soundInspection.value = { job, report };
      this.annotate();
    } catch (error) {
      if (!signal.aborted) this.notify(messageOf(error));
    }
  }

  /** Underlines and shades what the inspection and the search have found, where they are about the present texts. */
  private annotate() {
    const inspection = this.inspection.value;
    if (!inspection || !this.shows(inspection.job)) return;
    const { report } = inspection;
    const search = this.search.value;
    const warnings = distinct([...report.warnings, ...(search && this.shows(search.job) ? search.warnings : [])]);
    const shaded = this.engine.shadedRanges?.(report) ?? [];
    for (const editor of this.files.editors.value) {
      const isHere = ({ file = report.file }: { file?: string }) => file === editor.name;
      editor.annotate(report.diagnostics.filter(isHere), warnings.filter(isHere), shaded.filter(isHere));
    }
  }

  /** The main file's report, with the faults of the files that it does not get to. */
  private async inspectEveryFile(job: Job, signal: AbortSignal) {
    const [report] = await this.ask(job, signal);
    for (const first of job.files.slice(1).filter(({ name }) => this.engine.standsAlone?.(name))) {
      if (report?.diagnostics.some(({ file }) => file === first.name)) continue;
      const files = [first, ...job.files.filter((file) => file !== first)];
      const [own] = await this.ask({ ...this.jobFor(this.inspectTaskFor(first.name)), files }, signal);
      report?.diagnostics.push(...(own?.diagnostics.filter(({ file }) => file === first.name) ?? []));
    }
    return report;
  }
}

function wholeRange({ line, column, end_line, end_column }: Place): Range {
  return { line, column: column ?? 1, end_line: end_line ?? line, end_column: end_column ?? Number.MAX_SAFE_INTEGER };
}
