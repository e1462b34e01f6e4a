import { useSignal } from "@preact/signals";
import { Download, FilePlus, FolderOpen, Trash2 } from "lucide-preact";
import type { Bench } from "../bench";
import { count, dateAndTime } from "../format";
import { importFiles } from "../importing";
import { heading } from "../jobs";
import { exportDocuments } from "../storage/disk";
import { type Draft, deleteDraft, newDraft, savedDrafts } from "../storage/drafts";
import { historyOf, type Version } from "../storage/history";
import { isPersistent } from "../storage/persistence";
import type { Workspace } from "../workspace";
import { Choice, SavedChoice } from "./Choice";
import { FileChooser } from "./FileChooser";
import { Popover } from "./Popover";

interface Props {
  workspace: Workspace;
  bench: Bench;
}

interface ListProps extends Props {
  /** Makes a handler that closes the menu and acts. */
  choose(action: () => void): () => void;
}

export function OpenMenu(props: Props) {
  return (
    <Popover icon={<FolderOpen />} label="Open">
      {(close) => {
        const choose = (action: () => void) => () => {
          close();
          action();
        };
        return (
          <nav class="menu" aria-label="Documents">
            <Actions {...props} choose={choose} />
            <Saved {...props} choose={choose} />
            <History {...props} choose={choose} />
            <Examples {...props} choose={choose} />
          </nav>
        );
      }}
    </Popover>
  );
}

function Actions({ workspace, bench: { engine }, choose }: ListProps) {
  const open = workspace.draft.value;
  // A text that storage has no room for is the one most in need of a copy.
  const drafts = [...(open?.isUnsaved ? [open] : []), ...savedDrafts()];
  return (
    <div class="actions">
      <button type="button" class="quiet" onClick={choose(() => workspace.openCase(engine, engine.blank))}>
        <FilePlus /> New
      </button>
      <FileChooser quiet label="From disk" onFiles={(files) => choose(() => importFiles(workspace, files))()} />
      <button
        type="button"
        class="quiet"
        title="Download every saved document, of all engines, as one file"
        disabled={drafts.length === 0}
        onClick={choose(() => exportDocuments("workspace", drafts))}
      >
        <Download /> Export all
      </button>
    </div>
  );
}

function Saved({ workspace, bench: { engine }, choose }: ListProps) {
  const drafts = useSignal(workspace.savedDrafts(engine.id));
  const titleOf = (draft: Draft) => heading(draft.job.files).title;
  const remove = (draft: Draft) => {
    if (!confirm(`Delete “${titleOf(draft)}” from this browser?`)) return;
    deleteDraft(draft);
    drafts.value = workspace.savedDrafts(engine.id);
    if (draft.id === workspace.draft.value?.id) workspace.openCase(engine, engine.blank);
  };
  if (drafts.value.length === 0) return null;
  return (
    <>
      <h2>Saved in this browser</h2>
      {!isPersistent.value && <p class="muted">The browser may clear these. Export all keeps a copy.</p>}
      <ul aria-label="Saved">
        {drafts.value.map((draft) => (
          <li key={draft.id}>
            <SavedChoice draft={draft} onClick={choose(() => workspace.openDraft(draft))} />
            <button
              type="button"
              class="quiet icon"
              aria-label={`Delete ${titleOf(draft)}`}
              onClick={() => remove(draft)}
            >
              <Trash2 />
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function History({ workspace, bench, choose }: ListProps) {
  const versions = historyOf(workspace.draft.value?.id ?? "");
  if (versions.length === 0) return null;
  const withFiles = (files: Version["files"]) => ({
    ...newDraft({ ...bench.job.value, files }),
    otherTasks: bench.otherTasks,
  });
  return (
    <details>
      <summary>Earlier versions of this document</summary>
      <ul aria-label="Earlier versions">
        {versions.map(({ editedAt, files }) => (
          <li key={editedAt}>
            <Choice
              title={dateAndTime(editedAt)}
              detail={count(files.flatMap(({ text }) => text.split("\n")).length, "line")}
              onClick={choose(() => workspace.openDraft(withFiles(files)))}
            />
          </li>
        ))}
      </ul>
    </details>
  );
}

function Examples({ workspace, bench: { engine }, choose }: ListProps) {
  return (
    <>
      <h2>Examples</h2>
      <ul aria-label="Examples">
        {engine.examples.map((example) => {
          const { title, summary } = heading(example.files);
          return (
            <li key={example}>
              <Choice title={title} detail={summary} onClick={choose(() => workspace.openCase(engine, example))} />
            </li>
          );
        })}
      </ul>
    </>
  );
}
