// Saved work. Each draft is one entry of local storage, so saving one can never damage another.

import type { Job, Task } from "../../generated/types";
import { sameFiles } from "../jobs";
import { unlessUnavailable } from "./access";
import { forgetHistory, remember } from "./history";
import { askToKeepStorage } from "./persistence";

const VERSION = 1;
const DRAFT_PREFIX = "smallscope/draft/";
/** In session storage: what this tab shows, saved or not, so that a reload brings back the same. */
const TAB_KEY = "smallscope/tab";

export interface Draft {
  version: typeof VERSION;
  id: string;
  /** When its text last changed, in milliseconds since 1970, or `null` for an example or link that has not been edited. */
  editedAt: number | null;
  job: Job;
  /** The options of the verbs other than the job's, as the user left them. */
  otherTasks?: Task[];
  /** It has text that is not in storage, as after a failed save. */
  isUnsaved?: boolean;
}

export function newDraft(job: Job): Draft {
  return { version: VERSION, id: crypto.getRandomValues(new Uint32Array(2)).join("-"), editedAt: null, job };
}

/**
 * Saves a new text, and returns the draft as saved: a copy, if another tab has changed the stored one.
 * Throws if storage is full or blocked.
 */
export function saveDraft({ isUnsaved, ...draft }: Draft, now = Date.now()): Draft {
  const stored = storedAs(draft);
  const isCopy = stored !== undefined && stored.editedAt !== draft.editedAt;
  // Another tab tells a change by the time, so that must differ.
  const editedAt = Math.max(now, (draft.editedAt ?? 0) + 1);
  const saved = { ...draft, id: isCopy ? newDraft(draft.job).id : draft.id, editedAt };
  localStorage.setItem(DRAFT_PREFIX + saved.id, JSON.stringify(saved));
  if (stored?.editedAt && !isCopy && !sameFiles(stored.job.files, draft.job.files)) {
    remember(saved.id, { editedAt: stored.editedAt, files: stored.job.files }, draft.job.files);
  }
  askToKeepStorage();
  return saved;
}

/** Saves a draft whose text is as it was. That is no edit, so it neither makes a copy nor replaces another tab's text. */
export function saveOptions(draft: Draft) {
  if (storedAs(draft)?.editedAt !== draft.editedAt) return;
  unlessUnavailable(() => localStorage.setItem(DRAFT_PREFIX + draft.id, JSON.stringify(draft)));
}

/** What has become of a draft that this tab held: another tab may have edited it since. */
export function upToDate(draft: Draft): Draft {
  const stored = storedAs(draft);
  return stored && !draft.isUnsaved && stored.editedAt !== draft.editedAt ? stored : draft;
}

/** A draft that has been deleted is like an example: it is saved again only if it is edited. */
export function unlessDeleted(draft: Draft): Draft {
  return draft.isUnsaved || storedAs(draft) ? draft : { ...draft, editedAt: null };
}

export function deleteDraft(draft: Draft) {
  localStorage.removeItem(DRAFT_PREFIX + draft.id);
  forgetHistory(draft.id);
}

/** Newest first. Entries that this release cannot read are left where they are. */
export function savedDrafts(): Draft[] {
  const keys = unlessUnavailable(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter((key) => key.startsWith(DRAFT_PREFIX))
    .flatMap((key) => read(() => localStorage.getItem(key)) ?? [])
    .sort((a, b) => (b.editedAt ?? 0) - (a.editedAt ?? 0));
}

export function draftOfTab(): Draft | undefined {
  return read(() => sessionStorage.getItem(TAB_KEY));
}

export function setDraftOfTab(draft: Draft) {
  unlessUnavailable(() => {
    // If the new entry does not fit, a reload must not find the old one.
    sessionStorage.removeItem(TAB_KEY);
    sessionStorage.setItem(TAB_KEY, JSON.stringify(draft));
  });
}

function storedAs({ id }: Draft) {
  return read(() => localStorage.getItem(DRAFT_PREFIX + id));
}

function read(entry: () => string | null): Draft | undefined {
  const draft = unlessUnavailable(() => JSON.parse(entry() ?? "null"));
  return draft?.version === VERSION && typeof draft.job?.files?.[0]?.text === "string" ? draft : undefined;
}
