// The engines count 1-based lines and Unicode characters; CodeMirror counts UTF-16 units from the start of the text.

import type { Text } from "@codemirror/state";
import type { Range } from "../../generated/types";

export interface Span {
  from: number;
  to: number;
}

export function spanOf(doc: Text, range: Range): Span {
  return { from: offsetOf(doc, range.line, range.column), to: offsetOf(doc, range.end_line, range.end_column) };
}

/** For a place that has no end: the word that starts there, or else the signs up to the next word or space. */
export function tokenAt(doc: Text, { line, column }: { line: number; column: number }): Span {
  const from = offsetOf(doc, line, column);
  const token = /^(?:[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+)/u.exec(doc.sliceString(from, doc.lineAt(from).to));
  return { from, to: from + (token?.[0].length ?? 0) };
}

export function rangeOf(doc: Text, span: Span): Range {
  const [start, end] = [positionOf(doc, span.from), positionOf(doc, span.to)];
  return { ...start, end_line: end.line, end_column: end.column };
}

function offsetOf(doc: Text, line: number, column: number) {
  if (line > doc.lines) return doc.length;
  const { from, to } = countedPart(doc, Math.max(line, 1));
  const before = [...doc.sliceString(from, to)].slice(0, column - 1);
  return from + before.join("").length;
}

function positionOf(doc: Text, offset: number) {
  const line = doc.lineAt(offset).number;
  return { line, column: [...doc.sliceString(countedPart(doc, line).from, offset)].length + 1 };
}

/** A byte-order mark takes up no column. */
function countedPart(doc: Text, line: number): Span {
  const { from, to, text } = doc.line(line);
  return { from: from === 0 && text.startsWith("\ufeff") ? 1 : from, to };
}
