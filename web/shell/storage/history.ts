// Earlier texts of a saved document, in an entry beside its draft. They are kept only while there is room.

import type { File } from "../../generated/types";
import { unlessUnavailable } from "./access";

const VERSION = 1;
const PREFIX = "smallscope/history/";
const INTERVAL_MS = 5 * 60_000;
const MOST_VERSIONS = 20;
const MOST_CHARACTERS = 200_000;

export interface Version {
  editedAt: number;
  files: File[];
}

/** Newest first. */
export function historyOf(id: string): Version[] {
  const entry = unlessUnavailable(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? "null"));
  return entry?.version === VERSION && Array.isArray(entry.versions) ? entry.versions : [];
}

/** Keeps what an edit replaces: at the start of every five minutes, and whenever the edit removes a file or most of the text. */
export function remember(id: string, replaced: Version, files: File[]) {
  const startsInterval = Math.floor(Date.now() / INTERVAL_MS) > Math.floor(replaced.editedAt / INTERVAL_MS);
  const removesMuch = files.length < replaced.files.length || 2 * lengthOf(files) < lengthOf(replaced.files);
  if (!startsInterval && !removesMuch) return;
  let room = MOST_CHARACTERS;
  const versions = [replaced, ...historyOf(id)].slice(0, MOST_VERSIONS).filter((version) => {
    const fits = lengthOf(version.files) <= room;
    if (fits) room -= lengthOf(version.files);
    return fits;
  });
  unlessUnavailable(() => localStorage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, versions })));
}

export function forgetHistory(id: string) {
  localStorage.removeItem(PREFIX + id);
}

function lengthOf(files: File[]) {
  return files.reduce((length, { text }) => length + text.length, 0);
}
