// A schedule as one lane per thread, to be stepped through. It knows no language.

import "./lanes.css";
import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { Schedule, ScheduleStep } from "../generated/types";
import { useShown } from "../shell/shown";
import { localName, valuesAfter } from "./values";

/** With more lanes than this, each is narrow and a step spreads over its neighbours. */
const MOST_SEPARATE_LANES = 2;
const HUES = [175, 265, 35, 215, 330, 95, 5, 300];

interface Props {
  schedule: Schedule;
  /** Told of the step that the user has moved to, as for lighting up its line, and of none when the view goes. */
  onStep?(step: ScheduleStep | undefined): void;
}

export function Lanes({ schedule, onStep }: Props) {
  const { steps, threads } = schedule;
  /** How many steps have run. It opens at the end, where the fault is. */
  const chosen = useShown<number>("step", steps.length);
  const count = Math.min(chosen.value, steps.length);
  const hasMoved = useRef(false);
  const go = (to: number) => {
    chosen.value = Math.max(0, Math.min(to, steps.length));
    hasMoved.current = true;
    onStep?.(steps[chosen.value - 1]);
  };
  const latestOnStep = useRef(onStep);
  latestOnStep.current = onStep;
  useEffect(() => () => void (hasMoved.current && latestOnStep.current?.(undefined)), []);

  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => scrollToStep(scroller.current, count), [count]);

  const onKeyDown = (event: KeyboardEvent) => {
    const targets = { ArrowDown: count + 1, ArrowUp: count - 1, Home: 0, End: steps.length };
    if (!(event.key in targets)) return;
    event.preventDefault();
    go(targets[event.key as keyof typeof targets]);
  };

  const id = useId();
  const lanes = [...new Set(steps.map((step) => step.thread))].sort((a, b) => a - b);
  const span = lanes.length > MOST_SEPARATE_LANES ? 3 : 1;
  const place = (thread: number) => {
    const lane = lanes.indexOf(thread);
    return { "--lane": lane + 1, "--hue": HUES[lane % HUES.length] };
  };
  return (
    <div class="lanes" data-narrow={span > 1} style={{ "--lanes": lanes.length, "--span": span }}>
      <Controls count={count} total={steps.length} go={go} />
      <div class="lanes-scroller" ref={scroller}>
        <div class="lanes-head">
          {lanes.map((thread) => (
            <span key={thread} title={threads[thread]} style={place(thread)}>
              {threads[thread]}
            </span>
          ))}
        </div>
        <div
          role="listbox"
          aria-label="Schedule"
          aria-activedescendant={count > 0 ? `${id}-${count}` : undefined}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {steps.map((step, index) => (
            // biome-ignore lint/a11y: the list box has the focus and takes the keys.
            <div
              key={index}
              id={`${id}-${index + 1}`}
              role="option"
              aria-selected={index + 1 === count}
              data-kind={step.kind}
              data-ahead={index >= count}
              style={place(step.thread)}
              onClick={() => go(index + 1)}
            >
              <StepView step={step} thread={threads[step.thread]} isSwitch={steps[index - 1]?.thread !== step.thread} />
            </div>
          ))}
        </div>
      </div>
      <dl class="lanes-values" aria-label="Variables">
        {valuesAfter(schedule, count).map(({ name, value, isFresh }) => (
          <div key={name} data-fresh={isFresh}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Controls({ count, total, go }: { count: number; total: number; go(to: number): void }) {
  const button = (label: string, to: number, Icon: typeof ChevronLeft) => (
    <button
      type="button"
      class="icon"
      aria-label={label}
      title={label}
      aria-disabled={to === count || to < 0 || to > total}
      onClick={() => go(to)}
    >
      <Icon />
    </button>
  );
  return (
    <div class="lanes-controls">
      {button("To the start", 0, ChevronFirst)}
      {button("Step back", count - 1, ChevronLeft)}
      {button("Step forward", count + 1, ChevronRight)}
      {button("To the end", total, ChevronLast)}
      <input
        type="range"
        aria-label="Step"
        min={0}
        max={total}
        value={count}
        onInput={(event) => go(event.currentTarget.valueAsNumber)}
      />
      <span class="muted">{`Step ${count} of ${total}`}</span>
    </div>
  );
}

function StepView({ step, thread, isSwitch }: { step: ScheduleStep; thread: string | undefined; isSwitch: boolean }) {
  if (step.kind === "gap") return <p class="muted">{step.text}</p>;
  const alarm = { runs: undefined, fails: "fails", waits: "waits for ever", races: "races" }[step.kind];
  const note = [alarm, step.note].filter(Boolean).join(": ");
  return (
    <div class="lanes-step">
      {isSwitch && <span class="lanes-thread">{thread}</span>}
      <span class="lanes-line">{step.line}</span>
      <code>{step.text}</code>
      {note && <span class="lanes-note">{note}</span>}
      {step.changes.map(({ name, value }) => (
        <span key={name} class="lanes-change">{`${localName(name, thread)} = ${value}`}</span>
      ))}
    </div>
  );
}

/** Moves only the lanes: `scrollIntoView` would move the page around them too. */
function scrollToStep(scroller: HTMLElement | null, count: number) {
  const step = scroller?.querySelectorAll(".lanes-step, [data-kind=gap] > p")[Math.max(count - 1, 0)];
  if (!scroller || !step) return;
  const [frame, box] = [scroller.getBoundingClientRect(), step.getBoundingClientRect()];
  const margin = 48;
  const overshoot = (before: number, after: number) => (before < 0 ? before : Math.max(after, 0));
  scroller.scrollBy({
    top: overshoot(box.top - frame.top - margin, box.bottom - frame.bottom + margin),
    left: overshoot(box.left - frame.left, box.right - frame.right),
  });
}
