// Files on the user's disk: sources, and workspace files, which hold whole documents.

import type { File, Job, Task } from "../../generated/types";
import { download } from "../download";

const FORMAT = "smallscope-workspace";
const VERSION = 1;
const ENDING = ".smallscope";
/** The engines' own limit for one source. */
const MAX_SOURCE_MIB = 16;
const MAX_WORKSPACE_MIB = 256;
/** What decoding puts in the place of bytes that are not valid. */
const REPLACEMENT = "\ufffd";

/** One document of a workspace file. */
export interface Exported {
  job: Job;
  otherTasks?: Task[];
  editedAt?: number | null;
}

/** Rejects with a message for the user. */
export function readFiles(chosen: globalThis.File[]): Promise<File[]> {
  const read = async (file: globalThis.File) => {
    const limit = isWorkspaceFile(file) ? MAX_WORKSPACE_MIB : MAX_SOURCE_MIB;
    if (file.size > limit << 20) throw new Error(`${file.name} is larger than the limit of ${limit} MiB.`);
    return { name: file.name, text: await decode(file) };
  };
  return Promise.all(chosen.map(read));
}

/** As on the command line, a byte-order mark says UTF-8 or UTF-16. `TextDecoder` and `File.text` would not heed it. */
function decode(file: globalThis.File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsText(file, "utf-8");
  });
}

/** What to tell the user of files that have just been read, if any had bytes that are not valid. */
export function replacementWarning(files: File[]) {
  const places = files.flatMap(({ name, text }) => {
    const first = text.indexOf(REPLACEMENT);
    return first < 0 ? [] : `${name} (first on line ${text.slice(0, first).split(/\r\n?|\n/).length})`;
  });
  if (places.length === 0) return undefined;
  return `Bytes that are not UTF-8 were replaced by ${REPLACEMENT} in ${places.join(", ")}. The original on disk is unchanged.`;
}

/** A text in which bytes were replaced gets another name, so that saving it cannot overwrite the file that has them. */
export function downloadSource({ name, text }: File) {
  download(text.includes(REPLACEMENT) ? name.replace(/(\.[^./]*)?$/, "-replaced$1") : name, text);
}

export function isWorkspaceFile({ name }: { name: string }) {
  return name.toLowerCase().endsWith(ENDING);
}

export function exportDocuments(stem: string, documents: Exported[]) {
  const jobs = documents.map(({ job }) => job);
  const otherTasks = documents.map(({ otherTasks = [] }) => otherTasks);
  const editedAt = documents.map(({ editedAt = null }) => editedAt);
  download(stem + ENDING, JSON.stringify({ format: FORMAT, version: VERSION, jobs, otherTasks, editedAt }, null, 2));
}

/** The documents as they are written, for an engine to check. Throws a message for the user. */
export function documentsIn({ name, text }: File): Exported[] {
  let content: {
    format?: unknown;
    version?: unknown;
    jobs?: unknown;
    otherTasks?: Task[][];
    editedAt?: number[];
  } | null;
  try {
    content = JSON.parse(text);
  } catch {
    throw new Error(`${name} is cut off or damaged.`);
  }
  if (Number(content?.version) > VERSION) throw new Error(`${name} was made by a newer version of smallscope.`);
  if (content?.format !== FORMAT || !Array.isArray(content.jobs)) throw new Error(`${name} is not a workspace file.`);
  const { jobs, otherTasks, editedAt } = content;
  return jobs.map((job, index) => ({ job, otherTasks: otherTasks?.[index], editedAt: editedAt?.[index] }));
}
