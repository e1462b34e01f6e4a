import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type ChangeSet, type Extension, StateEffect } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Signal, signal } from "@preact/signals";
import type { Diagnostic, File, Range, TextEdit, Warning } from "../../generated/types";
import { proseOf } from "../views/Prose";
import { lights, pointAt, tintSpans } from "./lights";
import { rangeOf, type Span, spanOf, tokenAt } from "./positions";
import { setShading, shading } from "./shading";
import { theme } from "./theme";

/** Left to itself, Chromium gives the new text an inline style like the old one's, which the security policy refuses. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    if (inputType !== "insertText" || data === null || isComposing || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** One file in CodeMirror, in the engines' terms: ranges, edits and diagnostics. */
export class Editor {
  readonly element = document.createElement("div");
  readonly name: string;
  readonly text: Signal<string>;
  /** Whether the selection touches a shaded range. */
  readonly onShading = signal(false);
  private readonly view: EditorView;
  private isAssisted = false;

  constructor({ name, text }: File, language: Extension) {
    this.name = name;
    this.view = new EditorView({
      doc: text,
      // In a shadow root CodeMirror adopts its style sheet. Elsewhere it needs 'unsafe-inline' styles.
      parent: this.element.attachShadow({ mode: "open" }),
      root: this.element.shadowRoot ?? undefined,
      extensions: [
        language,
        theme,
        shading,
        lights,
        typingOverSelection,
        lineNumbers(),
        highlightActiveLineGutter(),
        history(),
        bracketMatching(),
        indentOnInput(),
        placeholder("Type or paste here, or open an example."),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": `Source of ${name}`, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) this.text.value = state.doc.toString();
          this.onShading.value = this.selectionTouchesShading();
        }),
      ],
    });
    this.text = signal(this.view.state.doc.toString());
  }

  /** Adds an extension once the pointer or the focus arrives, so that its code is no part of the first load. */
  assistWith(load: () => Promise<Extension> | undefined) {
    const add = async () => {
      if (this.isAssisted) return;
      this.isAssisted = true;
      // The editor works without it, as when its code cannot be fetched.
      const extension = await load()?.catch(() => undefined);
      if (extension) this.view.dispatch({ effects: StateEffect.appendConfig.of(extension) });
    };
    for (const type of ["pointerenter", "focusin"]) this.element.addEventListener(type, add, { once: true });
  }

  selection(): Range {
    return rangeOf(this.view.state.doc, this.view.state.selection.main);
  }

  select(range: Range) {
    const { from, to } = spanOf(this.view.state.doc, range);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.focus();
  }

  point(range: Range | undefined) {
    const span = range && spanOf(this.view.state.doc, range);
    const scroll = span ? [EditorView.scrollIntoView(span.from, { yMargin: 48 })] : [];
    this.view.dispatch({ effects: [pointAt(this.view.state.doc, span), ...scroll] });
  }

  /** Colours ranges, each with a strength from 0 to 1, until the next edit. */
  tint(ranges: (Range & { strength: number })[]) {
    const spans = ranges.map((range) => ({ ...spanOf(this.view.state.doc, range), strength: range.strength }));
    this.view.dispatch({ effects: tintSpans(spans) });
  }

  focus() {
    // An editor that has just been chosen enters the page with the next rendering.
    if (this.element.isConnected) this.view.focus();
    else requestAnimationFrame(() => this.view.focus());
  }

  /** Changes only the stretch that differs, so that the selection and the view stay where they are. */
  replace(text: string) {
    const old = this.text.value;
    if (text === old) return;
    const shorter = Math.min(old.length, text.length);
    let from = 0;
    while (from < shorter && old[from] === text[from]) from += 1;
    let kept = 0;
    while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept += 1;
    this.change(this.view.state.changes({ from, to: old.length - kept, insert: text.slice(from, text.length - kept) }));
  }

  undo() {
    undo(this.view);
  }

  redo() {
    redo(this.view);
  }

  /** Makes the edits as one step of the history. Returns what takes them back, as long as the text stays as it is. */
  apply(edits: TextEdit[]) {
    const { state } = this.view;
    const changes = state.changes(edits.map((edit) => ({ ...spanOf(state.doc, edit), insert: edit.text })));
    this.change(changes);
    return () => this.change(changes.invert(state.doc));
  }

  annotate(diagnostics: Diagnostic[], warnings: Warning[], shaded: Range[]) {
    const { state } = this.view;
    const underline = (severity: "error" | "warning", span: Span, message: string) => ({
      ...span,
      severity,
      message,
      renderMessage: () => proseOf(message),
    });
    const underlines = [
      ...diagnostics.map((fault) =>
        underline("error", spanOf(state.doc, fault), [fault.message, fault.help].filter(Boolean).join("\n")),
      ),
      ...warnings.map((warning) => underline("warning", tokenAt(state.doc, warning), warning.message)),
    ];
    const effects = setShading.of(shaded.map((range) => spanOf(state.doc, range)));
    this.view.dispatch(setDiagnostics(state, underlines), { effects });
  }

  destroy() {
    this.view.destroy();
  }

  private change(changes: ChangeSet) {
    const effects: ReturnType<typeof EditorView.scrollIntoView>[] = [];
    changes.iterChangedRanges((_fromBefore, _toBefore, from) => effects.push(EditorView.scrollIntoView(from)));
    this.view.dispatch({ changes, effects: effects[0], annotations: isolateHistory.of("full") });
  }

  private selectionTouchesShading() {
    const { from, to } = this.view.state.selection.main;
    const cursor = this.view.state.field(shading).iter(from);
    return cursor.value !== null && cursor.from <= to;
  }
}
