// The colours are the page's variables, which reach into the editor's shadow root and follow light and dark.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Keeps the line being typed clear of the list of problems, which comes and goes below the editor. */
const ROOM_BELOW = 72;

const layout = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
  ".cm-content": { padding: `14px 0 ${ROOM_BELOW}px`, caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px 0 6px" },
  "::selection": { background: "var(--selection)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--faint)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", padding: "0 10px 0 8px" },
  ".cm-activeLineGutter": { background: "none", color: "var(--text)" },
  ".cm-placeholder": { color: "var(--faint)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--hover)", outline: "1px solid var(--border-strong)" },
  ".cm-shaded": {
    padding: "2px 0",
    borderRadius: "3px",
    background: "var(--shade)",
    boxShadow: "0 1.5px 0 var(--shade-edge)",
  },
  ".cm-pointed": { background: "var(--accent-soft)", boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-tinted": { background: "color-mix(in srgb, var(--bad) calc(var(--strength) * 11%), transparent)" },
  ".cm-lintRange-warning": { textDecoration: "underline wavy var(--finding) 1px" },
  ".cm-lintRange-error": { textDecoration: "underline wavy var(--bad) 1.5px" },
  ".cm-lintRange-error, .cm-lintRange-warning": {
    backgroundImage: "none",
    textDecorationSkipInk: "none",
    textUnderlineOffset: "3px",
  },
  ".cm-tooltip": {
    overflow: "hidden",
    border: "1px solid var(--border-strong)",
    borderRadius: "8px",
    background: "var(--raised)",
    boxShadow: "var(--shadow)",
  },
  ".cm-diagnostic": { maxWidth: "60ch", padding: "8px 12px", font: "13px/1.5 var(--sans)" },
  ".cm-diagnostic code": { fontFamily: "var(--mono)", fontVariantLigatures: "none" },
  ".cm-diagnostic-error": { borderLeft: "3px solid var(--bad)" },
  ".cm-diagnostic-warning": { borderLeft: "3px solid var(--finding)" },
  ".cm-panels": { background: "var(--page)", color: "var(--text)", fontFamily: "var(--sans)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--border)" },
  ".cm-textfield, .cm-button": {
    border: "1px solid var(--border-strong)",
    borderRadius: "5px",
    background: "var(--surface)",
    fontSize: "12px",
  },
  ".cm-searchMatch": { background: "var(--accent-soft)", outline: "1px solid var(--accent)" },
});

const highlighting = HighlightStyle.define([
  { tag: tags.comment, color: "var(--code-comment)" },
  { tag: tags.keyword, color: "var(--code-keyword)", fontWeight: "600" },
  { tag: [tags.operatorKeyword, tags.operator], color: "var(--code-operator)" },
  { tag: tags.typeName, color: "var(--code-type)" },
  { tag: tags.definition(tags.variableName), fontWeight: "600" },
  { tag: [tags.number, tags.string, tags.atom], color: "var(--code-literal)" },
  { tag: tags.annotation, color: "var(--code-annotation)" },
]);

export const theme = [
  layout,
  EditorView.scrollMargins.of(() => ({ bottom: ROOM_BELOW })),
  syntaxHighlighting(highlighting),
];
