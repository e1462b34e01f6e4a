// The wasm module that marks a class: `crates/wasm/src/class.rs`. It holds every engine, and loads late.

import type { MarkedAnswer, Mistakes, Row, Scheme, Submission } from "../generated/class";
import type { ExerciseGoal, Job } from "../generated/types";
import { WorkerPool } from "../shell/workers/pool";

/** One answer's failure of one goal. */
export interface Miss {
  scheme: Scheme;
  files: Submission["files"];
  goal: string;
}

export interface ClassModule {
  scheme(exercise: Job): Scheme;
  shortcuts(scheme: Scheme): string[];
  /** The name of each file is its path. */
  collect(dropped: { scheme: Scheme; files: File[] }): Submission[];
  mark(answer: { scheme: Scheme; submission: Submission }): Row;
  mistakes(answers: { scheme: Scheme; answers: MarkedAnswer[] }): Mistakes[];
  explain(miss: Miss): ExerciseGoal;
  repair(miss: Miss): string | undefined;
  table(marks: { goals: string[]; rows: Row[] }): string;
}

/** `cargo xtask --engine` may have left the module out. */
export const canMark = Object.keys(import.meta.glob("../generated/class/engine.js")).length > 0;

export const classPool = new WorkerPool("class");
