// The comments that lock and hide lines. The judge reads them by itself; this is for showing and writing them.

import type { File } from "../generated/types";

export type Access = "OPEN" | "LOCKED" | "HIDDEN";

export interface Line {
  text: string;
  /** For a marker, that of the lines after it. */
  access: Access;
  isMarker: boolean;
}

const COMMENT = /^\s*(?:(?:\/\/|--|%)\s*(\w+)|\/\*\s*(\w+)\s*\*\/|\(\*\s*(\w+)\s*\*\))\s*$/;

export function wordOf(line: string) {
  return COMMENT.exec(line)?.slice(1).find(Boolean);
}

export function commentFor(fileName: string, word: string) {
  if (/\.h[a-z]f$/i.test(fileName)) return `/* ${word} */`;
  return /\.apl$/i.test(fileName) ? `% ${word}` : `// ${word}`;
}

export function linesOf(text: string): Line[] {
  let access: Access = "OPEN";
  return text.split("\n").map((text) => {
    const word = wordOf(text);
    const isMarker = word === "OPEN" || word === "LOCKED" || word === "HIDDEN";
    if (isMarker) access = word;
    return { text, access, isMarker };
  });
}

export function hidesText({ name, text }: File) {
  const isHidden = (line: Line) => line.access === "HIDDEN" && !line.isMarker && line.text.trim() !== "";
  return linesOf(text).some(isHidden) || (/\.als$/i.test(name) && /\/\/\s*SECRET\s*$/m.test(text));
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
