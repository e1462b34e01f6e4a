// Highlighting and indentation only. What is or is not understood is for the engine's parser to say.

import { indentUnit, StreamLanguage } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { tags } from "@lezer/highlight";

const words = (list: string) => Object.fromEntries(list.split(" ").map((word) => [word, true]));

const TYPES = words("void char short int long signed unsigned float double bool _Bool");

const mode = clike({
  name: "c",
  keywords: words(
    "break case const continue default do else enum extern for goto if inline return sizeof static struct switch " +
      "typedef union volatile while _Atomic _Thread_local",
  ),
  blockKeywords: words("case do else for if switch while struct union enum"),
  types: (word: string) => word in TYPES || word.endsWith("_t"),
  atoms: words("NULL true false nondet"),
  builtin: (word: string) =>
    /^(assert[ad]?|assume|(un)?lock|up|down|nondet_int|(pthread|sem|atomic)_\w+)$/.test(word) ||
    /^((atomic|noReorder)(Begin|End)|(begin|end)(Atomic|NoReorder))$/.test(word),
  hooks: { "#": (stream: { eatWhile(letters: RegExp): boolean }) => stream.eatWhile(/\w/) && "directive" },
} as Parameters<typeof clike>[0]);

export const cLanguage = [
  StreamLanguage.define({ ...mode, tokenTable: { builtin: tags.operatorKeyword, directive: tags.annotation } }),
  indentUnit.of("    "),
];
