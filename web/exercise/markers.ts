// The comments that lock and hide lines. The judge reads them by itself; this is for showing and writing them.

import type { File } from "../generated/types";

const ACCESSES = ["OPEN", "LOCKED", "HIDDEN", "MARKING ONLY"] as const;

export type Access = (typeof ACCESSES)[number];

export interface Line {
  text: string;
  /** For a marker, that of the lines after it. */
  access: Access;
  isMarker: boolean;
}

const COMMENT = /^\s*(?:(?:\/\/|--|%)(.*)|\/\*(.*)\*\/\s*|\(\*(.*)\*\)\s*)$/;

export function wordOf(line: string) {
  return COMMENT.exec(line)?.slice(1).find(Boolean)?.trim();
}

export function commentFor(fileName: string, word: string) {
  if (/\.h[a-z]f$/i.test(fileName)) return `/* ${word} */`;
  return /\.apl$/i.test(fileName) ? `% ${word}` : `// ${word}`;
}

export function linesOf(text: string): Line[] {
  let access: Access = "OPEN";
  return text.split("\n").map((text) => {
    const word = wordOf(text);
    const marked = ACCESSES.find((known) => known === word);
    access = marked ?? access;
    return { text, access, isMarker: marked !== undefined };
  });
}

export function isHidden({ access }: Line) {
  return access === "HIDDEN" || access === "MARKING ONLY";
}

export function hasMarking({ text }: File) {
  return linesOf(text).some(({ access }) => access === "MARKING ONLY");
}

export function hidesText({ name, text }: File) {
  const hasHiddenText = (line: Line) => isHidden(line) && !line.isMarker && line.text.trim() !== "";
  return linesOf(text).some(hasHiddenText) || (/\.als$/i.test(name) && /\/\/\s*SECRET\s*$/m.test(text));
}

/** The text with the lines from `first` to `last`, counted from 1, given this access, and with no needless marker. */
export function withAccess(fileName: string, text: string, first: number, last: number, access: Access) {
  let current: Access = "OPEN";
  const lines = linesOf(text).flatMap((line, index) => {
    if (line.isMarker) return [];
    const wanted = first <= index + 1 && index + 1 <= last ? access : line.access;
    const marker = wanted === current ? [] : [commentFor(fileName, wanted)];
    current = wanted;
    return [...marker, line.text];
  });
  return lines.join("\n");
}
