import { useSignal } from "@preact/signals";
import { ClipboardCheck, Lightbulb, RotateCcw } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Bench } from "../shell/bench";
import { focusIfLost, useFocusIfLost } from "../shell/focus";
import { useShortcut } from "../shell/shortcuts";
import { Prose } from "../shell/views/Prose";
import { briefOf } from "./brief";
import { openHandout } from "./handout";

export function StudentToolbar({ bench }: { bench: Bench }) {
  const check = () => bench.run();
  const shortcut = useShortcut("Mod+Enter", check);
  return (
    <div class="toolbar">
      <div class="group">
        <button type="button" class="primary" title={`Check my answer (${shortcut})`} onClick={check}>
          <ClipboardCheck /> Check my answer
        </button>
      </div>
      <div class="group">
        <button type="button" title="Open a fresh copy; this one is kept" onClick={() => openHandout(bench)}>
          <RotateCcw /> Start afresh
        </button>
      </div>
    </div>
  );
}

export function StudentGuide() {
  return <p class="muted">Write your answer on the lines that are not shaded, and check it.</p>;
}

export function Task({ bench }: { bench: Bench }) {
  const { title, task, hints } = briefOf(bench.files.all.value);
  const section = useFocusIfLost<HTMLElement>();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="brief task" aria-label="Task" ref={section} tabIndex={0}>
      <h2>{title || "Exercise"}</h2>
      {task && (
        <p class="written">
          <Prose text={task} />
        </p>
      )}
      <Ladder hints={hints.filter((hint) => hint.trim())} />
    </section>
  );
}

/** Hints, one at a time. */
export function Ladder({ hints, start = 0 }: { hints: string[]; start?: number }) {
  const shown = useSignal(start);
  const showNext = () => {
    shown.value += 1;
  };
  const list = useRef<HTMLOListElement>(null);
  // The last hint takes the place of its button.
  useEffect(() => {
    if (shown.value > 0) focusIfLost(list.current);
  }, [shown.value]);
  if (hints.length === 0) return null;
  return (
    <div class="ladder">
      <ol aria-live="polite" ref={list} tabIndex={-1}>
        {hints.slice(0, shown.value).map((hint, index) => (
          <li key={index} class="written">
            <Prose text={hint} />
          </li>
        ))}
      </ol>
      {shown.value < hints.length && (
        <button type="button" onClick={showNext}>
          <Lightbulb /> Hint {shown.value + 1} of {hints.length}
        </button>
      )}
    </div>
  );
}
