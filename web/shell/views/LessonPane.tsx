import { GraduationCap, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Bench } from "../bench";
import { useFocusIfLost } from "../focus";
import { scrollToTop } from "../scrolling";
import type { Lesson, Workspace } from "../workspace";
import { Pager } from "./Pager";

/** The open engine's lesson, a step at a time, above the results. */
export function LessonPane({ workspace, bench }: { workspace: Workspace; bench: Bench }) {
  const lesson = workspace.lesson.value;
  return lesson?.engine === bench.engine.id ? <Steps workspace={workspace} bench={bench} lesson={lesson} /> : null;
}

function Steps({ workspace, bench, lesson }: { workspace: Workspace; bench: Bench; lesson: Lesson }) {
  const text = useFocusIfLost<HTMLDivElement>();
  // On a phone it is below the editor.
  useEffect(() => scrollToTop(text.current?.parentElement), [text]);
  const turn = (step: number) => workspace.setLesson({ ...lesson, step });
  const close = () => workspace.setLesson(undefined);
  const openExample = ({ target }: MouseEvent) => {
    const entry = (target as Element).closest<HTMLElement>("[data-example]")?.dataset.example;
    const example = bench.engine.examples.find((example) => entry && example.entry === entry);
    if (example) workspace.openCase(bench.engine, example);
  };
  return (
    <section class="lesson" aria-label="Lesson">
      <header class="row">
        <GraduationCap />
        <h2>Lesson</h2>
        <Pager noun="lesson step" index={lesson.step} length={lesson.steps.length} onTurn={turn} />
        <button type="button" class="quiet icon" aria-label="Close the lesson" onClick={close}>
          <X />
        </button>
      </header>
      {/* biome-ignore lint/a11y: the clicks are those of the buttons in it. */}
      <div
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        tabIndex={0}
        ref={text}
        aria-live="polite"
        onClick={openExample}
        dangerouslySetInnerHTML={{ __html: lesson.steps[lesson.step] ?? "" }}
      />
    </section>
  );
}
