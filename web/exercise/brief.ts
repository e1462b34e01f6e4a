// An exercise is an ordinary document with a brief among its files. A student's copy also has the sealed file.

import { defaultExerciseBrief } from "../generated/defaults";
import type { ExerciseBrief, File } from "../generated/types";

export const BRIEF_FILE = "exercise.json";
export const SEALED_FILE = "exercise.sealed";
/** Of the brief of a copy that has lines for marking only, which the first release would hand to students. */
export const MARKING_VERSION = 2;

export function isExerciseFile(name: string) {
  return name === BRIEF_FILE || name === SEALED_FILE;
}

export function roleOf(files: File[]) {
  const has = (wanted: string) => files.some(({ name }) => name === wanted);
  if (has(SEALED_FILE)) return "student";
  return has(BRIEF_FILE) ? "teacher" : undefined;
}

/** A brief may come from any link or file, so what is not as it should be is left blank. */
export function briefOf(files: File[]): ExerciseBrief {
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  try {
    const found = JSON.parse(files.find(({ name }) => name === BRIEF_FILE)?.text ?? "{}");
    const hints = Array.isArray(found.hints) ? found.hints.map(text) : [];
    return { ...defaultExerciseBrief, ...found, title: text(found.title), task: text(found.task), hints };
  } catch {
    return defaultExerciseBrief;
  }
}

export function briefFile(brief: ExerciseBrief): File {
  return { name: BRIEF_FILE, text: `${JSON.stringify(brief, null, 2)}\n` };
}

/** Whether saved files are a student's own work on the exercise that a link has. */
export function isAnswerTo(linked: File[], saved: File[]) {
  const textOf = (files: File[], wanted: string) => files.find(({ name }) => name === wanted)?.text;
  const sealed = textOf(linked, SEALED_FILE);
  const differs = saved.some(({ name, text }) => textOf(linked, name) !== text);
  return sealed !== undefined && textOf(saved, SEALED_FILE) === sealed && differs;
}
