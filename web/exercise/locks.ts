import {
  EditorState,
  type Extension,
  type Range,
  StateEffect,
  StateField,
  type Text,
  type Transaction,
} from "@codemirror/state";
import { Decoration, EditorView, showPanel, WidgetType } from "@codemirror/view";
import { isHidden, linesOf } from "./markers";

const theme = EditorView.theme({
  // Comments need more contrast on the tint.
  ".cm-locked, .cm-hidden, .cm-marking": { background: "var(--page)", "--code-comment": "var(--muted)" },
  ".cm-locked": { boxShadow: "inset 2px 0 var(--border-strong)" },
  ".cm-hidden": { boxShadow: "inset 2px 0 var(--undecided)" },
  ".cm-marking": { boxShadow: "inset 2px 0 var(--finding)" },
  ".cm-refusal": { padding: "6px 16px", color: "var(--finding)", fontSize: "13px" },
  ".cm-concealed": { marginLeft: "1ch", color: "var(--undecided)", font: "12px var(--sans)" },
});

const locked = Decoration.line({ class: "cm-locked" });
const tintOf = {
  OPEN: locked,
  LOCKED: locked,
  HIDDEN: Decoration.line({ class: "cm-hidden" }),
  "MARKING ONLY": Decoration.line({ class: "cm-marking" }),
};

class Concealed extends WidgetType {
  override eq() {
    return true;
  }

  toDOM() {
    return Object.assign(document.createElement("span"), { className: "cm-concealed", textContent: "by the teacher" });
  }
}

function tints(doc: Text) {
  const tinted = linesOf(doc.toString()).flatMap(({ access, isMarker }, index) =>
    access === "OPEN" && !isMarker ? [] : [tintOf[access].range(doc.line(index + 1).from)],
  );
  return Decoration.set(tinted);
}

/** A student's text has a blank line for each hidden one, so that results have the right line numbers. */
function folds(doc: Text) {
  const [lines, folded] = [linesOf(doc.toString()), [] as Range<Decoration>[]];
  lines.forEach((line, index) => {
    const before = lines[index - 1];
    if (!isHidden(line) || (before && isHidden(before))) return;
    const length = lines.slice(index).findIndex((later) => !isHidden(later));
    const end = length < 0 ? lines.length : index + length;
    folded.push(Decoration.replace({ widget: new Concealed() }).range(doc.line(index + 1).to, doc.line(end).to));
  });
  return Decoration.set(folded.filter(({ from, to }) => from < to));
}

function fixedText(doc: Text) {
  const fixed = linesOf(doc.toString()).filter(({ access, isMarker }) => isMarker || access !== "OPEN");
  return fixed.map(({ text }) => text).join("\n");
}

const refuse = StateEffect.define();

function refusal() {
  const textContent = "The shaded lines are locked. Write on the others.";
  return {
    dom: Object.assign(document.createElement("div"), { className: "cm-refusal", role: "status", textContent }),
  };
}

/** Whether to say that an edit was refused. That stands until one is made. */
const isRefused = StateField.define({
  create: () => false,
  update: (was, { effects, docChanged }) => effects.some((effect) => effect.is(refuse)) || (was && !docChanged),
  provide: (field) => showPanel.from(field, (is) => (is ? refusal : null)),
});

/** Refuses an edit of the fixed lines. After any other, each open part has a line left to type on. */
function keepLocks(edit: Transaction) {
  if (!edit.docChanged) return edit;
  const { newDoc, startState } = edit;
  if (fixedText(newDoc) !== fixedText(startState.doc)) return { effects: refuse.of(null) };
  const lines = linesOf(newDoc.toString());
  const emptied = lines.flatMap(({ access, isMarker }, index) =>
    isMarker && access === "OPEN" && lines[index + 1]?.isMarker !== false ? [newDoc.line(index + 1).to] : [],
  );
  const beganOpen = !linesOf(startState.doc.line(1).text)[0]?.isMarker;
  if (beganOpen && lines[0]?.isMarker) emptied.unshift(0);
  const [first] = emptied;
  if (first === undefined) return edit;
  const changes = emptied.map((from) => ({ from, insert: "\n" }));
  const isAtCursor = edit.changes.invertedDesc.touchesRange(first - 1, first + 1) !== false;
  return [edit, { changes, sequential: true, ...(isAtCursor && { selection: { anchor: first && first + 1 } }) }];
}

export const teacherLocks: Extension = [theme, EditorView.decorations.compute(["doc"], ({ doc }) => tints(doc))];

export const studentLocks: Extension = [
  teacherLocks,
  EditorView.decorations.compute(["doc"], ({ doc }) => folds(doc)),
  isRefused,
  EditorState.transactionFilter.of(keepLocks),
];
