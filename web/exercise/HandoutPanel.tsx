// What the teacher's copy comes to: its goals, its weak spots, and the link for students.

import { useSignal } from "@preact/signals";
import { Download, Eye, TriangleAlert } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { canMark, classPool } from "../class/calls";
import type { Job } from "../generated/types";
import type { Bench } from "../shell/bench";
import { messageOf } from "../shell/format";
import { exportDocuments } from "../shell/storage/disk";
import { Prose } from "../shell/views/Prose";
import { Copyable } from "../shell/views/ShareMenu";
import { MarkClass } from "./entries";
import { handoutIn, linkTo, openHandout, seal, withJudge } from "./handout";

const TYPING_PAUSE_MS = 400;

/** The latest outcome of some work on the document, which starts again after each pause in the typing. */
function useAfterTyping<T>(bench: Bench, work: (bench: Bench, signal: AbortSignal) => Promise<T>) {
  const job = bench.job.value;
  const latest = useSignal<{ of?: Job; outcome?: T; fault?: string }>({});
  useEffect(() => {
    const stopper = new AbortController();
    const timer = setTimeout(async () => {
      const ended = await work(bench, stopper.signal).then(
        (outcome) => ({ outcome }),
        (error) => ({ fault: messageOf(error) }),
      );
      if (!stopper.signal.aborted) latest.value = { of: job, ...ended };
    }, TYPING_PAUSE_MS);
    return () => {
      stopper.abort();
      clearTimeout(timer);
    };
  }, [bench, work, job, latest]);
  return { ...latest.value, isCurrent: latest.value.of === job };
}

async function handOut(bench: Bench) {
  const report = await seal(bench);
  const handout = handoutIn(report);
  if (!handout) throw new Error(report?.message);
  return { ...handout, link: await linkTo(bench, handout.job) };
}

async function review(bench: Bench, signal: AbortSignal) {
  const scheme = await classPool.call("scheme", withJudge(bench), { signal });
  return { markingOnly: scheme.marking_only, warnings: await classPool.call("shortcuts", scheme, { signal }) };
}

const listed = (goals: string[]) => goals.map((goal) => `\`${goal}\``).join(", ") || "none that students see";

export function HandoutPanel({ bench }: { bench: Bench }) {
  const { outcome: handout, fault = "", isCurrent } = useAfterTyping(bench, handOut);
  // A link to the text of a moment ago must not be copied.
  const ready = isCurrent ? handout : undefined;
  return (
    <div class="handout">
      <p role="status" class={handout ? undefined : "bad"}>
        <Prose text={handout ? `Goals: ${listed(handout.goals)}` : fault} />
      </p>
      {handout && canMark && <Review bench={bench} />}
      <strong>Link for students</strong>
      <Copyable
        key={handout?.link}
        label="Link for students"
        action="Copy link for students"
        text={ready?.link ?? ""}
      />
      <div class="row">
        <button type="button" disabled={!ready} onClick={() => openHandout(bench)}>
          <Eye /> Try it as a student
        </button>
        <button
          type="button"
          disabled={!ready}
          onClick={() => ready && exportDocuments("exercise", [{ job: ready.job }])}
        >
          <Download /> Case file for students
        </button>
        <MarkClass bench={bench} />
      </div>
      <p class="muted">
        Hidden text is concealed, not secret: it is inside the link, and a determined student can read it. Lines for
        marking only are not in the link. To keep this copy, press Share and choose the teacher's.
      </p>
    </div>
  );
}

function Review({ bench }: { bench: Bench }) {
  const { outcome, fault } = useAfterTyping(bench, review);
  return (
    <div class="review" aria-live="polite">
      {outcome && outcome.markingOnly.length > 0 && (
        <p>
          <Prose text={`For marking only: ${listed(outcome.markingOnly)}`} />
        </p>
      )}
      {outcome?.warnings.map((warning) => (
        <p key={warning} class="shortcut row">
          <TriangleAlert />
          <span>
            <Prose text={warning} />
          </span>
        </p>
      ))}
      {fault && <p class="muted">Trivial answers could not be tried. {fault}</p>}
    </div>
  );
}
