import { CheckCheck, Crosshair, Highlighter } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Location, Report, Suspect, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { mainFile } from "../shell/jobs";
import { type Headline, ReportCard } from "../shell/views/Card";
import { Prose } from "../shell/views/Prose";
import { PlaceButton } from "./PlaceButton";

/** Suspects lie within one another, so more would tint everything. */
const MOST_TINTED = 5;

const headlines: Partial<Record<Verdict, Headline>> = {
  faulty: { icon: Crosshair, title: "Suspects" },
  correct: { icon: CheckCheck, title: "Nothing to locate" },
};

export function LocationCard(props: ReportProps<Report & Location>) {
  const { bench, job, report } = props;
  const isShown = bench.shows(job);
  useEffect(() => {
    const editors = isShown ? bench.files.editors.value : [];
    for (const editor of editors) {
      const own = report.suspects.slice(0, MOST_TINTED).filter(({ file }) => file === editor.name);
      editor.tint(own.map(({ range, score }) => ({ ...range, strength: score })));
    }
    return () => {
      for (const editor of editors) editor.tint([]);
    };
  }, [bench, isShown, report]);
  return (
    <ReportCard {...props} headline={headlines[report.verdict]}>
      {report.suspects.length > 0 && (
        <ol class="findings" aria-label="Suspects">
          {report.suspects.map((suspect) => (
            <SuspectView key={suspect} {...props} suspect={suspect} />
          ))}
        </ol>
      )}
      {report.verdict === "faulty" && report.suspects.length === 0 && (
        <p class="muted">No single expression stands out. Mark the ones that you suspect, and press Repair.</p>
      )}
      {report.failing.length > 0 && (
        <footer>
          <span>
            Failing: <code>{report.failing.join(", ")}</code>
          </span>
        </footer>
      )}
    </ReportCard>
  );
}

function SuspectView({ bench, job, suspect }: ReportProps & { suspect: Suspect }) {
  const { file, range, paragraph, text, score, operator, sufficient, missing } = suspect;
  const canMark =
    bench.shows(job) && file === mainFile(job).name && !mainFile(job).text.includes("#m#") && operator.name !== "DECL";
  return (
    <li>
      <div class="row">
        <progress value={score} aria-label="Suspicion" title={`Suspicion ${score}`} />
        <PlaceButton {...{ bench, job, file, range, paragraph }}>{text}</PlaceButton>
        {missing && <span class="tag">something is missing</span>}
        {canMark && (
          <button
            type="button"
            class="quiet icon"
            title="Mark this suspect"
            aria-label="Mark this suspect"
            onClick={() => bench.edit({ engine: "alloy", verb: "mark", options: range })}
          >
            <Highlighter />
          </button>
        )}
      </div>
      <details>
        <summary>What kind of change?</summary>
        {sufficient ? "It is enough to" : "It helps to"} <Prose text={operator.description} />.
      </details>
    </li>
  );
}
