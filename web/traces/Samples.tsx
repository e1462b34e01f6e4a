import type { TracesSample, TracesSampleOutcome } from "../generated/types";
import type { Bench } from "../shell/bench";

const remarks: Record<TracesSampleOutcome, string> = {
  event: "",
  unknown: "not in the model",
  skipped: "skipped",
  unmatched: "no pattern matches",
};

/** The first lines of the logs, and what the mapping makes of each. */
export function Samples({ bench, samples }: { bench: Bench; samples: TracesSample[] }) {
  const hasSessions = samples.some(({ session }) => session);
  return (
    <table class="samples">
      <caption>The first lines, as events</caption>
      <thead>
        <tr>
          <th>Line</th>
          {hasSessions && <th>Session</th>}
          <th>Event</th>
        </tr>
      </thead>
      <tbody>
        {samples.map(({ file, line, text, outcome, event, session }, index) => (
          <tr key={index} data-outcome={outcome}>
            <td>
              <button
                type="button"
                class="quiet"
                title={`${file}:${line}: ${text}`}
                onClick={() => bench.reveal({ file, line })}
              >
                <code>{text}</code>
              </button>
            </td>
            {hasSessions && <td title={session}>{session}</td>}
            <td>
              {event && <code>{event}</code>} {remarks[outcome]}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
