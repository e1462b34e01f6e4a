import { useSignal } from "@preact/signals";
import { FilePlus, GraduationCap, Play } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { ExampleExercise } from "../../exercise/entries";
import type { File } from "../../generated/types";
import type { Engine, Listing } from "../engine";
import { messageOf } from "../format";
import { importFiles } from "../importing";
import { heading } from "../jobs";
import { savedDrafts } from "../storage/drafts";
import type { Workspace } from "../workspace";
import { Choice, SavedChoice } from "./Choice";
import { FileChooser } from "./FileChooser";

const SAVED_AT_FIRST = 4;

/** The first screen: what smallscope is, the user's saved work, and every engine's examples. */
export function Home({ workspace }: { workspace: Workspace }) {
  const query = useSignal("");
  const words = query.value.toLowerCase().split(/\s+/);
  const tryFirst = async () => {
    await workspace.openFirstExample();
    workspace.bench.value?.run();
  };
  return (
    <main class="home">
      <header>
        <h2>Most bugs have a small counterexample.</h2>
        <p>
          smallscope tries every small case of a model, a log or a concurrent program. It comes back with the case that
          fails, a repair, or the bound within which nothing goes wrong. It runs in this tab, and uploads nothing.
        </p>
        <div class="row">
          <button type="button" class="primary" onClick={tryFirst}>
            <Play /> Try an example
          </button>
          <FileChooser label="Open your files" onFiles={(files) => importFiles(workspace, files)} />
          <input
            type="search"
            aria-label="Search the examples"
            placeholder="Search the examples"
            onInput={(event) => {
              query.value = event.currentTarget.value;
            }}
          />
        </div>
      </header>
      <div class="gallery">
        <SavedShelf workspace={workspace} words={words} />
        {workspace.engines.map((listing) => (
          <Shelf key={listing.id} workspace={workspace} listing={listing} words={words} />
        ))}
      </div>
      {query.value && <p class="no-match muted">No example has these words.</p>}
    </main>
  );
}

function SavedShelf({ workspace, words }: { workspace: Workspace; words: string[] }) {
  const drafts = useMemo(savedDrafts, []);
  const isWhole = useSignal(false);
  const nameOf = (id: string) => workspace.engines.find((listing) => listing.id === id)?.name;
  const matches = drafts.filter(({ job }) => nameOf(job.engine) && hasWords([job.engine], job.files, words));
  const showAll = () => {
    isWhole.value = true;
  };
  if (matches.length === 0) return null;
  return (
    <div class="saved">
      <header>
        <h3>Your work</h3>
        <p class="muted">Saved in this browser</p>
        {!isWhole.value && matches.length > SAVED_AT_FIRST && (
          <button type="button" class="quiet" onClick={showAll}>
            Show all {matches.length}
          </button>
        )}
      </header>
      <ul aria-label="Your work">
        {matches.slice(0, isWhole.value ? undefined : SAVED_AT_FIRST).map((draft) => (
          <li key={draft.id}>
            <SavedChoice draft={draft} engine={nameOf(draft.job.engine)} onClick={() => workspace.openDraft(draft)} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function hasWords(labels: string[], files: File[], words: string[]) {
  const texts = [...labels, ...files.map((file) => file.text)];
  return words.every((word) => !word || texts.some((text) => text.toLowerCase().includes(word)));
}

function Shelf({ workspace, listing, words }: { workspace: Workspace; listing: Listing; words: string[] }) {
  const loaded = useSignal<Engine | undefined>(undefined);
  useEffect(() => {
    listing.load().then(
      (engine) => {
        loaded.value = engine;
      },
      (error) => {
        workspace.notice.value = `${listing.name} could not be loaded (${messageOf(error)}).`;
      },
    );
  }, [workspace, listing, loaded]);
  const engine = loaded.value;
  const matches = engine?.examples.filter(({ files }) => hasWords([listing.name, listing.purpose], files, words));
  if (!engine || !matches?.length) return null;
  return (
    <section aria-label={`${listing.name} examples`}>
      <header>
        <h3>{listing.name}</h3>
        <p class="muted">{listing.purpose}</p>
        {workspace.hasLesson(engine.id) && (
          <button type="button" class="quiet" onClick={() => workspace.startLesson(engine)}>
            <GraduationCap /> Lesson
          </button>
        )}
        <ExampleExercise workspace={workspace} engine={engine} />
        <button type="button" class="quiet" onClick={() => workspace.openCase(engine, engine.blank)}>
          <FilePlus /> New
        </button>
      </header>
      <ul>
        {matches.map((example) => {
          const { title, summary } = heading(example.files);
          return (
            <li key={example}>
              <Choice title={title} detail={summary} onClick={() => workspace.openCase(engine, example)?.run()} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
