// Hover, go to definition and completion. The engine answers each from the files as they are, faults and all.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { type EditorState, Prec } from "@codemirror/state";
import { activateHover, EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type { AlloySymbol } from "../generated/types";
import type { Bench } from "../shell/bench";
import { rangeOf, spanOf } from "../shell/editor/positions";
import { messageOf } from "../shell/format";
import { navigation } from "./navigation";

const NAME_PART = /[\p{L}\p{N}_$"]*$/u;

export function assistance(bench: Bench, file: string) {
  async function ask(verb: "describe" | "complete", { doc }: EditorState, offset: number) {
    const { line, column } = rangeOf(doc, { from: offset, to: offset });
    const job = bench.jobFor({ engine: "alloy", verb, options: { file, line, column } });
    const [report] = await bench.ask(job);
    return report?.type === "alloy-symbols"
      ? { ...spanOf(doc, report.range), symbols: report.symbols, job }
      : undefined;
  }

  async function describe(state: EditorState, offset: number) {
    return /\S/.test(state.sliceDoc(offset, offset + 1)) && isCode(state, offset, 1)
      ? ask("describe", state, offset)
      : undefined;
  }

  const hover = hoverTooltip(
    async ({ state }, position, side) => {
      const found = await describe(state, side < 0 ? position - 1 : position);
      return found ? { pos: found.from, end: found.to, create: () => ({ dom: card(found.symbols) }) } : null;
    },
    { hideOnChange: true },
  );

  async function goToDefinition(state: EditorState, offset: number) {
    const found = await describe(state, startOfName(state, offset));
    const symbol = found?.symbols.find(({ definition }) => definition) ?? found?.symbols[0];
    if (!found || !symbol || !bench.shows(found.job)) return;
    if (symbol.definition) bench.reveal(symbol.definition);
    else if (symbol.library) bench.notify(`${symbol.declaration} is in the built-in module ${symbol.library}.`);
  }

  async function complete(context: CompletionContext) {
    const { state, pos, explicit } = context;
    const isPrompted = explicit || context.matchBefore(/(?:[\p{L}_$][\p{L}\p{N}_$"]*\/?|\.[*^]?)$/u);
    const found = isPrompted && isCode(state, pos, -1) && (await ask("complete", state, pos));
    return found ? { from: found.from, options: found.symbols.map(option), validFor: /^[\p{L}\p{N}_$"]*$/u } : null;
  }

  const jump = ({ state }: EditorView, offset: number) => {
    goToDefinition(state, offset).catch((error) => bench.notify(messageOf(error)));
    return true;
  };
  const show = (view: EditorView) => {
    activateHover(view, startOfName(view.state, view.state.selection.main.head), 1, {
      tooltip: hover,
      until: ({ selection }) => !!selection,
    });
    return true;
  };
  return [
    hover,
    navigation(bench, file),
    // Enter stays a new line until an option has been chosen with the arrows.
    autocompletion({ override: [complete], selectOnOpen: false, icons: false, compareCompletions: () => 0 }),
    Prec.high(
      keymap.of([
        {
          key: "Tab",
          run: (view) =>
            (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view),
        },
        { key: "F12", run: (view) => jump(view, view.state.selection.main.head) },
        { key: "Mod-b", run: (view) => jump(view, view.state.selection.main.head) },
        { key: "Mod-k", run: show },
      ]),
    ),
    EditorView.domEventHandlers({
      mousedown(event, view) {
        const offset = (event.ctrlKey || event.metaKey) && event.button === 0 ? view.posAtCoords(event) : null;
        return offset !== null && jump(view, offset);
      },
    }),
    theme,
  ];
}

function isCode(state: EditorState, offset: number, side: -1 | 1) {
  return !["comment", "string"].includes(syntaxTree(state).resolveInner(offset, side).name);
}

/** A cursor at the end of a name is on that name. */
function startOfName(state: EditorState, offset: number) {
  return offset - (NAME_PART.exec(state.sliceDoc(Math.max(0, offset - 100), offset))?.[0].length ?? 0);
}

function option({ name, kind, declaration, type, library }: AlloySymbol): Completion {
  const detail = kind === "keyword" || kind === "module" ? kind : kind === "function" || !type ? declaration : type;
  return { label: name, detail, boost: library || kind === "keyword" ? -50 : 0 };
}

function card(symbols: AlloySymbol[]) {
  const element = (tag: string, ...content: (Node | string)[]) => {
    const made = document.createElement(tag);
    made.append(...content);
    return made;
  };
  const entries = symbols.map(({ declaration, type, library, definition }) => {
    const origin =
      definition && `Declared at ${definition.file}:${definition.line}. Ctrl+click (⌘ on a Mac) goes there.`;
    const remarks = [type && `Type: ${type}`, library && `From ${library}`, origin];
    return element(
      "div",
      element("code", declaration),
      ...remarks.flatMap((text) => (text ? [element("p", text)] : [])),
    );
  });
  const dom = element("div", ...entries);
  dom.className = "cm-symbols";
  dom.role = "tooltip";
  return dom;
}

const theme = EditorView.theme({
  ".cm-symbols > div": { maxWidth: "70ch", padding: "8px 12px", font: "13px/1.5 var(--sans)" },
  ".cm-symbols > div + div": { borderTop: "1px solid var(--border)" },
  ".cm-symbols code": { fontFamily: "var(--mono)", fontVariantLigatures: "none" },
  ".cm-symbols p": { margin: "0", color: "var(--muted)", fontVariantLigatures: "none" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    font: "13px/1.5 var(--mono)",
    fontVariantLigatures: "none",
    maxHeight: "16em",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 12px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-soft)",
    color: "var(--text)",
  },
  ".cm-completionMatchedText": { fontWeight: "700", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "2ch", color: "var(--muted)", fontStyle: "normal" },
});
