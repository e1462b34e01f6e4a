// What an engine's folder gives the shell. The shell knows jobs and reports, and nothing of any one language.

import type { Extension } from "@codemirror/state";
import type { ComponentType } from "preact";
import type { File, Job, Progress, Range, Report, Task } from "../generated/types";
import type { Bench } from "./bench";
import type { Search } from "./search";

/** The `engine` of a job. */
export type EngineId = string;

/** What is known of an engine before its code is loaded. */
export interface Listing {
  id: EngineId;
  name: string;
  /** What it is for, in a few words. */
  purpose: string;
  wasmUrl: string;
  load(): Promise<Engine>;
}

/** Files to open as a document of their own. */
export interface Case {
  files: File[];
  /** Without it, the engine's `firstTask`. */
  task?: Task;
  /** An example's file or folder in `examples/ENGINE/`, by which a lesson links to it. */
  entry?: string;
}

export interface ReportProps<R extends Report = Report> {
  bench: Bench;
  job: Job;
  report: R;
}

export interface SearchProps {
  bench: Bench;
  search: Search;
}

/** What `split` may use. */
export interface Splitter {
  /** How many parts run at once. */
  workers: number;
  /** Runs a job that has to come first, such as one that generates the parts. Its reports are not shown. */
  run(job: Job): Promise<Report[]>;
}

export interface Engine {
  id: EngineId;
  /** Highlighting and the editor's other language support, for one file. */
  language(fileName: string): Extension;
  /** Help that needs the engine, such as completion. It is asked for when the user first turns to a file's editor. */
  assistance?(bench: Bench, fileName: string): Promise<Extension>;
  /** In gallery order. One file of each opens with a comment: a line of title, then what to try. */
  examples: Case[];
  /** What "New" opens. */
  blank: Case;
  /** The endings of the engine's files, as in `.als`. */
  extensions: string[];
  /** Whether a file only says how results are shown. It is saved and shared, but no search reads it. */
  isForViews?(fileName: string): boolean;
  /** Whether a file has no tab, because a view edits it. */
  isUnlisted?(fileName: string): boolean;
  /** The task that a link to these files carries until the user has run one. */
  firstTask(files: File[]): Task;
  /** The task to run on all files as the user types. Its first report carries the diagnostics. */
  inspectTask: Task;
  /** Takes the place of that, for a main file of another kind. */
  inspectTaskFor?(fileName: string): Task | undefined;
  /** Whether a file can be inspected as if it were the main one, so that it is even if nothing imports it. */
  standsAlone?(fileName: string): boolean;
  /** What the editors shade, given that report. A range without a file is in the report's. */
  shadedRanges?(inspection: Report): (Range & { file?: string })[];
  /** A pane above the results, which shows the latest inspection that was not an error. */
  preview?: { title: string; View: ComponentType<ReportProps> };
  /** Cuts a job into parts that run side by side. `undefined` leaves it whole. */
  split?(job: Job, splitter: Splitter): Job[] | undefined | Promise<Job[] | undefined>;
  /** One view of all of a search's reports, such as a plot. `undefined` gives each report its `ReportView`. */
  overview?(job: Job): ComponentType<SearchProps> | undefined;
  /** What a running search is at, if that is more than its verb. */
  activity?(props: SearchProps): string | undefined;
  Toolbar: ComponentType<{ bench: Bench }>;
  /** Above the results, as for the task of an exercise. */
  Brief?: ComponentType<{ bench: Bench }>;
  /** Stands in for the results until there are some. */
  Guide: ComponentType<{ bench: Bench }>;
  ProgressView: ComponentType<{ progress: Progress }>;
  ReportView: ComponentType<ReportProps>;
}
