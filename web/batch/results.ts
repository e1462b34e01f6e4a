// Reads a results file of `smallscope batch`: one JSON object for each job. docs/batch.md has the format.

import { signal } from "@preact/signals";
import { unlessUnavailable } from "../shell/storage/access";

const VERSION = 1;
const MAX_FILE_MIB = 512;
/** Other files of JSON lines are logs for an engine. */
const OPENING = /^\s*\{\s*"version":\s*\d+,\s*"smallscope":/;
const TEXTS = ["id", "name", "verdict", "status", "message", "command"] as const;
const LIMITS = / '?--(timeout|memory)[= ]\S+/g;

export type Row = Record<(typeof TEXTS)[number], string> & { ms: number; link: string | undefined };

export interface Results {
  name: string;
  rows: Row[];
  /** The number of jobs in the whole batch. */
  total: number;
  damagedLines: number;
}

interface Entry {
  row: Row;
  /** The same for a job and its rerun under other limits. */
  slot: string;
  /** The verb and the file that it is about. */
  subject: string;
  /** The digest of each file that was read. */
  inputs: Map<unknown, unknown>;
  /** Whether the record has the field `batch`. */
  isMarked: boolean;
  timeout: unknown;
  total: number;
}

/** In session storage, so that a reload brings the panel back. */
const TAB_KEY = "smallscope/tab-results";
/** Larger results would take the room of the tab's document, so only their name is kept. */
const MOST_KEPT_CHARACTERS = 2_000_000;

/** The results file that is open, if any. It stays open while its cases come and go. */
export const openResults = signal<Results | undefined>(
  unlessUnavailable(() => JSON.parse(sessionStorage.getItem(TAB_KEY) ?? "")),
);

export function showResults(results: Results | undefined) {
  openResults.value = results;
  unlessUnavailable(() => {
    sessionStorage.removeItem(TAB_KEY);
    if (!results) return;
    const whole = JSON.stringify(results);
    sessionStorage.setItem(
      TAB_KEY,
      whole.length > MOST_KEPT_CHARACTERS ? JSON.stringify({ ...results, rows: [] }) : whole,
    );
  });
}

/** A batch that was ended before its first result leaves an empty file. Among others, that is an empty log. */
export async function isResultsFile(file: File, isAlone: boolean) {
  return (isAlone && file.size === 0 && /\.jsonl$/i.test(file.name)) || OPENING.test(await file.slice(0, 100).text());
}

/** Rejects with a message for the user. */
export async function readResults(file: File): Promise<Results> {
  if (file.size > MAX_FILE_MIB * 2 ** 20)
    throw new Error(`${file.name} is larger than the limit of ${MAX_FILE_MIB} MiB.`);
  const entries: Entry[] = [];
  let damagedLines = 0;
  for (const line of (await file.text()).split("\n").filter((line) => line.trim())) {
    const record = parse(line);
    if (Number(record.version) > VERSION) throw new Error(`${file.name} was made by a newer version of smallscope.`);
    const row = rowOf(record);
    if (row) entries.push(entryOf(row, record));
    else damagedLines += 1;
  }
  const last = entries.at(-1);
  if (!last) throw new Error(`${file.name} has no whole result.`);
  return { name: file.name, rows: currentRows(entries, last), total: last.total, damagedLines };
}

/** The records that no rerun has replaced, by the rules of `crates/lab/src/ledger.rs`. */
function currentRows(entries: Entry[], last: Entry) {
  const isOneBatch =
    entries.every(({ isMarked, timeout }) => !isMarked && timeout === last.timeout) &&
    new Set(entries.map(({ row }) => row.id)).size <= last.total;
  const [ids, slots, newest] = [new Set<string>(), new Set<string>(), new Map<string, Entry>()];
  const isNew = (seen: Set<string>, key: string) => seen.size < seen.add(key).size;
  const current = entries.toReversed().filter((entry) => {
    const later = newest.get(entry.subject) ?? entry;
    newest.set(entry.subject, later);
    const hasChanged = [...entry.inputs].some(
      ([name, own]) => later.inputs.has(name) && later.inputs.get(name) !== own,
    );
    return isNew(ids, entry.row.id) && !hasChanged && (isNew(slots, entry.slot) || isOneBatch);
  });
  return current.reverse().map(({ row }) => row);
}

function entryOf(row: Row, record: Record<string, unknown>): Entry {
  const { task, batch } = record as { task?: { engine?: string; verb?: string }; batch?: { repeat?: number } };
  const inputs = Array.isArray(record.inputs) ? record.inputs : [];
  return {
    row,
    slot: `${batch?.repeat ?? 0} ${row.command.replace(LIMITS, "")}`,
    subject: `${task?.engine} ${task?.verb} ${row.name}`,
    inputs: new Map(inputs.map((input) => [input?.name, input?.sha256])),
    isMarked: Boolean(batch),
    timeout: record.job_timeout,
    total: Number(record.total),
  };
}

function parse(line: string): Record<string, unknown> {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

function rowOf(record: Record<string, unknown>): Row | undefined {
  const { ms, link } = record;
  if (typeof ms !== "number" || TEXTS.some((field) => typeof record[field] !== "string")) return undefined;
  const texts = Object.fromEntries(TEXTS.map((field) => [field, record[field]])) as Omit<Row, "ms" | "link">;
  // Anything but a fragment would lead away from this page.
  return { ...texts, ms, link: typeof link === "string" && link.startsWith("#v") ? link : undefined };
}
