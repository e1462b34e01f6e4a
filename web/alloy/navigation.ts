// References, renaming and the list of paragraphs, each in a panel below the editor.

import { Prec } from "@codemirror/state";
import { EditorView, keymap, showDialog } from "@codemirror/view";
import { batch } from "@preact/signals";
import type { Job } from "../generated/types";
import type { Bench, Place } from "../shell/bench";
import { rangeOf, spanOf } from "../shell/editor/positions";
import { count, messageOf } from "../shell/format";

const MOST_ROWS = 8;

export function navigation(bench: Bench, file: string) {
  function cursorIn({ state }: EditorView) {
    const { line, column } = rangeOf(state.doc, state.selection.main);
    return { file, line, column };
  }

  /** Of the name at the cursor. */
  async function references(view: EditorView) {
    const job = bench.jobFor({ engine: "alloy", verb: "references", options: cursorIn(view) });
    const [report] = await bench.ask(job);
    const found = report?.type === "alloy-references" ? report.references : [];
    if (found.length === 0) bench.notify("Put the cursor on a name that the model declares.");
    return found.length > 0 && bench.shows(job) ? { job, found } : undefined;
  }

  async function listReferences(view: EditorView) {
    const { job, found } = (await references(view)) ?? {};
    if (!job || !found) return;
    const lines = new Map(job.files.map(({ name, text }) => [name, text.split("\n")]));
    const rows = found.map((place) => {
      const line = lines.get(place.file)?.[place.line - 1] ?? "";
      return { place, text: `${place.file}:${place.line}  ${line.trim()}` };
    });
    await choose(view, job, count(rows.length, "reference"), rows);
  }

  async function listContents(view: EditorView) {
    const whole = bench.jobFor({ engine: "alloy", verb: "contents" });
    const job = { ...whole, files: whole.files.filter(({ name }) => name === file) };
    const [report] = await bench.ask(job);
    const items = report?.type === "alloy-contents" ? report.items : [];
    if (items.length === 0) return bench.notify(`${file} has no paragraphs.`);
    // The name comes first, so that typing its first letters finds it.
    const rows = items.map(({ name, kind, heading }) => ({ place: { file, ...heading }, text: `${name}  (${kind})` }));
    await choose(view, job, "Go to", rows);
  }

  async function choose(view: EditorView, job: Job, label: string, rows: { place: Place; text: string }[]) {
    const list = Object.assign(document.createElement("select"), { size: Math.min(rows.length + 1, MOST_ROWS) });
    for (const { text } of rows) list.add(new Option(text));
    list.selectedIndex = 0;
    const caption = document.createElement("label");
    caption.append(label, list);
    const form = document.createElement("form");
    form.append(caption);
    list.onclick = () => form.requestSubmit();
    const isChosen = await showDialog(view, { content: () => form, focus: "select" }).result;
    const row = rows[list.selectedIndex];
    if (isChosen && row && bench.shows(job)) bench.reveal(row.place);
  }

  async function rename(view: EditorView) {
    const cursor = cursorIn(view);
    const { job: asked, found } = (await references(view)) ?? {};
    const here = found?.find((place) => place.file === file);
    if (!asked || !here) return;
    const { from, to } = spanOf(view.state.doc, here);
    const input = { name: "name", value: view.state.sliceDoc(from, to), autocomplete: "off", spellcheck: "false" };
    const form = await showDialog(view, { label: "New name", input, submitLabel: "Rename", focus: true }).result;
    if (!form) return;
    const name = String(new FormData(form).get("name")).trim();
    const [report] = await bench.ask(bench.jobFor({ engine: "alloy", verb: "rename", options: { cursor, name } }));
    if (!bench.shows(asked)) return bench.notify("Nothing was renamed, because the text has changed.");
    if (report?.type !== "alloy-renamed") return bench.notify(report?.message ?? "");
    batch(() => {
      for (const { file, edits } of report.files) bench.files.named(file)?.apply(edits);
    });
    if (report.files.length > 1) bench.notify(`Renamed in ${report.files.map(({ file }) => file).join(", ")}.`);
  }

  const command = (action: (view: EditorView) => Promise<void>) => (view: EditorView) => {
    action(view).catch((error) => bench.notify(messageOf(error)));
    return true;
  };
  return [
    Prec.high(
      keymap.of([
        { key: "Shift-F12", run: command(listReferences) },
        { key: "F2", run: command(rename) },
        { key: "Mod-Shift-o", run: command(listContents) },
      ]),
    ),
    theme,
  ];
}

const theme = EditorView.theme({
  ".cm-dialog": { padding: "6px 28px 8px 12px" },
  ".cm-dialog label": { fontSize: "13px" },
  ".cm-dialog .cm-textfield": { color: "var(--text)", font: "13px var(--mono)" },
  ".cm-dialog .cm-button, .cm-dialog-close": { backgroundImage: "none", color: "var(--text)" },
  ".cm-dialog select": {
    display: "block",
    width: "100%",
    marginTop: "4px",
    border: "1px solid var(--border-strong)",
    borderRadius: "5px",
    background: "var(--surface)",
    color: "var(--text)",
    font: "13px var(--mono)",
    fontVariantLigatures: "none",
  },
  ".cm-dialog option": { padding: "2px 8px", whiteSpace: "pre" },
});
