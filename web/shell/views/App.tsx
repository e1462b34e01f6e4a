import { ArrowLeft, BookOpen, CircleAlert, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { BatchPanel } from "../../batch/BatchPanel";
import type { Bench } from "../bench";
import { droppedFiles } from "../dropping";
import { isEmbedded } from "../embedding";
import { focusIfLost } from "../focus";
import { dateAndTime, messageOf } from "../format";
import { importFiles } from "../importing";
import { heading } from "../jobs";
import logo from "../logo.svg";
import type { Workspace } from "../workspace";
import { Divider, sourceShare } from "./Divider";
import { EngineTabs } from "./EngineTabs";
import { Home } from "./Home";
import { LessonPane } from "./LessonPane";
import { OpenMenu } from "./OpenMenu";
import { PreviewPane } from "./PreviewPane";
import { ResultsPane } from "./ResultsPane";
import { SettingsMenu } from "./SettingsMenu";
import { ShareMenu } from "./ShareMenu";
import { SourcePane } from "./SourcePane";

interface Props {
  workspace: Workspace;
  bench: Bench;
}

export function App({ workspace }: { workspace: Workspace }) {
  const bench = workspace.atHome.value ? undefined : workspace.bench.value;
  // Ahead of the editor, which would paste a dropped file into the open text.
  const takeFiles = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type !== "drop") return;
    droppedFiles(event.dataTransfer).then(
      (files) => importFiles(workspace, files),
      (error) => {
        workspace.notice.value = `What was dropped cannot be read (${messageOf(error)}).`;
      },
    );
  };
  const cover = bench?.cover.value;
  return (
    <div class="app" onDragOverCapture={takeFiles} onDropCapture={takeFiles}>
      {!isEmbedded && <Masthead workspace={workspace} bench={bench} />}
      <Notice workspace={workspace} />
      <BatchPanel workspace={workspace} />
      {workspace.atHome.value && <Home workspace={workspace} />}
      {bench && (cover ? <cover.View /> : <Panes key={bench} workspace={workspace} bench={bench} />)}
    </div>
  );
}

function Panes({ workspace, bench }: Props) {
  const panes = useRef<HTMLElement>(null);
  // Not the editor: on a phone that would bring up the keyboard.
  useEffect(() => focusIfLost(panes.current), []);
  return (
    <main class="bench" ref={panes} tabIndex={-1} style={{ "--source-share": `${sourceShare.value}%` }}>
      <bench.engine.Toolbar bench={bench} />
      <SourcePane workspace={workspace} bench={bench} />
      <Divider />
      <div class="output">
        {workspace.parents.value.length > 0 && (
          <button type="button" class="quiet back" onClick={() => workspace.back()}>
            <ArrowLeft /> Back
          </button>
        )}
        <SavedAnswer workspace={workspace} />
        <LessonPane workspace={workspace} bench={bench} />
        {bench.engine.Brief && <bench.engine.Brief bench={bench} />}
        <PreviewPane bench={bench} />
        <ResultsPane workspace={workspace} bench={bench} />
      </div>
    </main>
  );
}

function SavedAnswer({ workspace }: { workspace: Workspace }) {
  const answer = workspace.savedAnswer.value;
  if (!answer) return null;
  return (
    <div class="saved-answer row">
      <p>You have an answer to this exercise, from {dateAndTime(answer.editedAt ?? 0)}.</p>
      <button type="button" class="primary" onClick={() => workspace.openDraft(answer)}>
        Open my answer
      </button>
    </div>
  );
}

function Masthead({ workspace, bench }: { workspace: Workspace; bench?: Bench }) {
  return (
    <header class="masthead">
      <h1>
        <button type="button" class="quiet brand" title="All examples" onClick={() => workspace.goHome()}>
          <img src={logo} alt="" width="26" height="26" />
          smallscope
        </button>
      </h1>
      <EngineTabs workspace={workspace} current={bench?.engine.id} />
      <Title bench={bench} />
      {bench && (
        <>
          <OpenMenu workspace={workspace} bench={bench} />
          <ShareMenu workspace={workspace} bench={bench} />
        </>
      )}
      <a
        class="icon"
        href="manual/docs/playground.html"
        target="_blank"
        rel="noopener"
        title="Manual"
        aria-label="Manual"
      >
        <BookOpen />
      </a>
      <SettingsMenu />
    </header>
  );
}

function Title({ bench }: { bench?: Bench }) {
  const title = bench && heading(bench.files.all.value).title;
  useEffect(() => {
    document.title = title ? `${title} · smallscope` : "smallscope";
  }, [title]);
  return <p class="document-title ellipsis">{title}</p>;
}

function Notice({ workspace }: { workspace: Workspace }) {
  const { notice } = workspace;
  if (!notice.value) return null;
  const dismiss = () => {
    notice.value = undefined;
  };
  return (
    <div class="notice" role="alert">
      <CircleAlert />
      <p>{notice.value}</p>
      <button type="button" class="quiet icon" aria-label="Dismiss" onClick={dismiss}>
        <X />
      </button>
    </div>
  );
}
