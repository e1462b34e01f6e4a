import { Fragment } from "preact";
import type {
  Progress,
  TracesBreach,
  TracesConflict,
  TracesRun,
  TracesRunEvent,
  TracesStretch,
} from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { ReportCard } from "../shell/views/Card";
import { detailsOf } from "./tasks";
import { headlines } from "./verdicts";

export function ProgressView({ progress }: { progress: Progress }) {
  if (progress.type !== "traces") return null;
  return <progress value={progress.done} max={progress.total} aria-label="Multi-traces analysed" />;
}

export function ReportView(props: ReportProps) {
  const analysis = detailsOf(props.report, "analysis");
  const group = analysis?.group && analysis.group.count > 1 ? analysis.group : undefined;
  const single = analysis?.session ? `session ${analysis.session}` : props.report.file;
  return (
    <ReportCard
      {...props}
      headline={headlines[props.report.verdict]}
      subject={group ? count(group.count, "session") : single}
    >
      {group && (
        <p class="muted">
          The first of {group.sessions.join(", ")}
          {group.count > group.sessions.length && ", …"}:
        </p>
      )}
      {analysis?.breach && <Breach {...props} breach={analysis.breach} />}
      {analysis?.run && <Run run={analysis.run} components={analysis.components} />}
      {analysis?.conflict && <Conflict {...props} conflict={analysis.conflict} components={analysis.components} />}
    </ReportCard>
  );
}

/** The logs side by side, in the order of a run that has them all. */
function Run({ run, components }: { run: TracesRun; components: string[] }) {
  const steps = [...Map.groupBy(run.events, ({ step }) => step)];
  const unseen = run.events.some(({ observed }) => !observed);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="run" tabIndex={0} aria-label="The run">
      <table>
        <caption>
          A run of {count(run.steps, "step")}
          {unseen && ". No log shows those in parentheses"}.
        </caption>
        <thead>
          <tr>
            <th>Step</th>
            {components.map((lifelines) => (
              <th key={lifelines}>{lifelines}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {steps.map(([step, events], row) => {
            const skipped = step - (steps[row - 1]?.[0] ?? -1) - 1;
            return (
              <Fragment key={step}>
                {skipped > 0 && (
                  <tr>
                    <td colSpan={components.length + 1}>… {count(skipped, "step")} …</td>
                  </tr>
                )}
                <tr>
                  <th scope="row">{step + 1}</th>
                  {components.map((lifelines, column) => (
                    <Part key={lifelines} part={events.find(({ component }) => component === column)} />
                  ))}
                </tr>
              </Fragment>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

function Part({ part }: { part?: TracesRunEvent }) {
  if (!part) return <td />;
  return (
    <td>
      {part.observed ? <code class="event seen">{part.event}</code> : <code class="event unseen">({part.event})</code>}
    </td>
  );
}

function Conflict({
  bench,
  job,
  conflict,
  components,
}: ReportProps & { conflict: TracesConflict; components: string[] }) {
  const { stretches, allowed, minimal } = conflict;
  const last = stretches.at(-1)?.events.at(-1);
  if (last === undefined) return <p>The model has no complete run at all.</p>;
  return (
    <div class="conflict">
      <p>
        No run has the marked events{stretches.length > 1 && " together"}
        {minimal ? ":" : " (a limit was reached while narrowing them down):"}
      </p>
      {stretches.map((stretch) => (
        <button
          type="button"
          key={stretch.component}
          title={`Show in ${stretch.file}, line ${stretch.line}`}
          disabled={!bench.shows(job)}
          onClick={() => bench.reveal(stretch)}
        >
          <strong>[{components[stretch.component]}]</strong> <Stretch {...stretch} />
        </button>
      ))}
      {allowed.length > 0 && (
        <p class="allowed">
          In the place of <code>{last}</code>, the model allows <Events events={allowed} kind="seen" />
        </p>
      )}
    </div>
  );
}

function Breach({ bench, job, breach: { kind, events, missing, allowed } }: ReportProps & { breach: TracesBreach }) {
  return (
    <div class="conflict">
      {events.map((mark, index) => (
        <button type="button" key={index} disabled={!bench.shows(job)} onClick={() => bench.reveal(mark)}>
          <Events events={[mark.event]} kind="blamed" /> in {mark.file}, line {mark.line}
        </button>
      ))}
      {missing.length > 0 && (
        <p class="allowed">
          {kind === "missing" ? "No log has what is due next, such as" : "No log has, before it,"}{" "}
          <Events events={missing} kind="unseen" />
        </p>
      )}
      {allowed.length > 0 && (
        <p class="allowed">
          In its place, the model allows <Events events={allowed} kind="seen" />
        </p>
      )}
    </div>
  );
}

function Stretch({ start, length, before, events, after }: TracesStretch) {
  return (
    <>
      {start > before.length && "… "}
      <Events events={before} kind="around" />
      {length > events.length && `… ${count(length - events.length, "marked event")} … `}
      <Events events={events} kind="blamed" />
      <Events events={after} kind="around" />
    </>
  );
}

function Events({ events, kind }: { events: string[]; kind: "seen" | "unseen" | "around" | "blamed" }) {
  const Tag = kind === "blamed" ? "mark" : "code";
  return (
    <>
      {events.map((event, index) => (
        <Fragment key={index}>
          <Tag class={`event ${kind}`}>{event}</Tag>{" "}
        </Fragment>
      ))}
    </>
  );
}
