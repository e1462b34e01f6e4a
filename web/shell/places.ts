// The tab's history. Each entry says what was on show, so that Back, Forward and a reload return to it.

import { isEmbedded } from "./embedding";
import type { EngineId } from "./engine";
import { unlessUnavailable } from "./storage/access";
import type { Draft } from "./storage/drafts";

const VERSION = 1;

export interface Place {
  isHome: boolean;
  /** The documents that the open one was derived from, and then that one. */
  drafts: Draft[];
  lesson?: { engine: EngineId; step: number };
  /** The link that the document was opened from. */
  link?: string;
}

type Entry = Partial<Place> & { version?: number; followsParent?: boolean };

function entry(): Entry {
  return history.state?.version === VERSION ? history.state : {};
}

export function currentPlace() {
  return entry().drafts ? (entry() as Place) : undefined;
}

/** Says what the present entry shows. */
export function notePlace(place: Place) {
  const write = (noted: Place) => {
    history.replaceState({ ...entry(), ...noted, version: VERSION }, "");
    return true;
  };
  // A browser limits the size of an entry, and how often it may change.
  if (!unlessUnavailable(() => write(place))) unlessUnavailable(() => write({ ...place, drafts: [] }));
}

/** Starts a new entry. A frame shares its history with the page around it, so an embed keeps to one. */
export function pushPlace({ link = "", followsParent = false } = {}) {
  const address = location.pathname + location.search + link;
  const state: Entry = { version: VERSION, followsParent: followsParent && !isEmbedded };
  unlessUnavailable(() => history[isEmbedded ? "replaceState" : "pushState"](state, "", address));
}

/** Whether the entry before this one has the document that the open one was derived from. */
export function followsParent() {
  return entry().followsParent === true;
}

/** Once the document differs from its link, a reload must not open the link again. */
export function forgetLink() {
  if (location.hash) history.replaceState(history.state, "", location.pathname + location.search);
}
