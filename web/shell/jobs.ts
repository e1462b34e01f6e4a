import { briefOf, roleOf } from "../exercise/brief";
import type { File, Job, Task } from "../generated/types";

/** The file that a job works on. The others are there to be imported. */
export function mainFile(job: Job): File {
  return job.files[0] ?? { name: "untitled", text: "" };
}

export function taskOf({ files, limits, view, ...task }: Job): Task {
  return task;
}

export function sameFiles(some: File[], others: File[]) {
  const matches = ({ name, text }: File, index: number) => others[index]?.name === name && others[index].text === text;
  return some.length === others.length && some.every(matches);
}

/** Of plain data, whose keys may be in any order. */
export function isEqual(one: unknown, other: unknown): boolean {
  if (!(one instanceof Object && other instanceof Object)) return one === other;
  const keys = new Set([...Object.keys(one), ...Object.keys(other)]);
  return [...keys].every((key) => isEqual(Reflect.get(one, key), Reflect.get(other, key)));
}

const OPENING_COMMENT = /^\ufeff?(?:\/\*[\s\S]*?\*\/|\(\*[\s\S]*?\*\)|(?:(?:\/\/|--|%).*\n?)+)/;

/** A document's title and summary. The two copies of an exercise are told apart. */
export function heading(files: File[]) {
  const { title, summary } = ownHeading(files);
  return { title: roleOf(files) === "teacher" ? `${title} (teacher's copy)` : title, summary };
}

/** The first line and the next paragraph of the first opening comment. */
function ownHeading(files: File[]) {
  const brief = briefOf(files);
  if (brief.title) return { title: brief.title, summary: brief.task };
  const comment = files.map(({ text }) => OPENING_COMMENT.exec(text.slice(0, 2000))?.[0]).find(Boolean) ?? "";
  const lines = comment.split("\n").map((line) => line.replace(/^\s*(?:\(\*|[-/%*])+|\*+[/)]$/g, "").trim());
  const [title, ...rest] = lines.join("\n").trim().split("\n");
  const summary = rest.join("\n").trim().split("\n\n")[0] ?? "";
  return { title: title || (files[0]?.name ?? "untitled"), summary: summary.replaceAll("\n", " ") };
}
