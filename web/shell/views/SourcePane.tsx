import { CircleCheck, ExternalLink } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Bench } from "../bench";
import { isEmbedded } from "../embedding";
import { count, messageOf } from "../format";
import { matches } from "../shortcuts";
import type { Workspace } from "../workspace";
import { Diagnostics } from "./Diagnostics";
import { FileTabs } from "./FileTabs";

export function SourcePane({ workspace, bench }: { workspace: Workspace; bench: Bench }) {
  const { editor } = bench;
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => host.current?.replaceChildren(editor.element), [editor]);
  useHistoryKeys(bench);
  return (
    <section class="source" aria-label="Source">
      <FileTabs bench={bench} />
      <div class="editor" ref={host} />
      <Problems bench={bench} />
      <footer class="status">
        <ProblemCount bench={bench} />
        {isEmbedded ? <FullPage workspace={workspace} bench={bench} /> : <SaveState workspace={workspace} />}
      </footer>
    </section>
  );
}

/** Buttons change the text too, so Undo and Redo reach the editor from anywhere but another text field. */
function useHistoryKeys(bench: Bench) {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (event.target instanceof Element && event.target.closest("input, textarea, .editor")) return;
      if (matches("Mod+Z", event)) bench.editor.undo();
      else if (matches("Mod+Shift+Z", event) || matches("Mod+Y", event)) bench.editor.redo();
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [bench]);
}

function Problems({ bench }: { bench: Bench }) {
  const inspection = bench.inspection.value;
  if (!inspection) return null;
  const { diagnostics, warnings } = inspection.report;
  if (diagnostics.length + warnings.length === 0) return null;
  return (
    <section class="problems" aria-label="Problems">
      <Diagnostics bench={bench} diagnostics={diagnostics} warnings={warnings} job={inspection.job} />
    </section>
  );
}

function ProblemCount({ bench }: { bench: Bench }) {
  const report = bench.inspection.value?.report;
  if (!report) return <span>Loading the engine…</span>;
  if (report.diagnostics.length > 0) return <span class="bad">{count(report.diagnostics.length, "problem")}</span>;
  if (report.warnings.length > 0) return <span class="doubtful">{count(report.warnings.length, "warning")}</span>;
  return (
    <span>
      <CircleCheck /> No problems
    </span>
  );
}

function FullPage({ workspace, bench }: { workspace: Workspace; bench: Bench }) {
  const openTab = () =>
    workspace.link(bench).then(
      (link) => open(link, "_blank", "noopener"),
      (error) => bench.notify(messageOf(error)),
    );
  return (
    <button type="button" class="quiet" onClick={openTab}>
      Open in smallscope <ExternalLink />
    </button>
  );
}

function SaveState({ workspace }: { workspace: Workspace }) {
  if (workspace.savingFails.value) return <span class="bad">Not saved</span>;
  return <span>{workspace.draft.value?.editedAt ? "Saved in this browser" : "Not edited"}</span>;
}
