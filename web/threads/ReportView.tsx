import { Ban, CheckCheck, Lock, ShieldCheck, Shuffle, TriangleAlert, Wrench, Zap } from "lucide-preact";
import type { Report, ThreadsRepair, ThreadsSearch, ThreadsVerification, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count, duration } from "../shell/format";
import { mainFile } from "../shell/jobs";
import { ApplyButton } from "../shell/views/ApplyButton";
import { type Headline, ReportCard } from "../shell/views/Card";
import { FileDiff } from "../shell/views/Diff";
import { Prose } from "../shell/views/Prose";
import { Changes, Orders, Rounds } from "./Rounds";
import { modeNames } from "./Toolbar";
import { type OnLine, Trace } from "./Trace";

const headlines: Partial<Record<Verdict, Headline>> = {
  safe: { icon: ShieldCheck, title: "Safe" },
  assertion: { icon: Zap, title: "A schedule fails" },
  deadlock: { icon: Lock, title: "Deadlock" },
  race: { icon: Shuffle, title: "Data race" },
  undefined: { icon: TriangleAlert, title: "Undefined behaviour" },
  repaired: { icon: Wrench, title: "Repaired" },
  correct: { icon: CheckCheck, title: "Already correct" },
  unrepairable: { icon: Ban, title: "No repair" },
};

export function ReportView({ report, ...context }: ReportProps) {
  const view = report.type === "threads" ? report : undefined;
  return (
    <ReportCard {...context} report={report} headline={headlines[report.verdict]}>
      {view?.view === "verify" && <Verification {...context} report={view} />}
      {view?.view === "repair" && <Repair {...context} report={view} />}
    </ReportCard>
  );
}

/** Lights up a step's line, as long as the editor still holds the text that the line is of. */
function pointer({ bench, job }: ReportProps): OnLine {
  return (place) => bench.point(place && bench.shows(job) ? place : undefined);
}

function Verification(props: ReportProps<Report & ThreadsVerification>) {
  const { states } = props.report;
  return (
    <>
      <Trace of={props.report} onLine={pointer(props)} />
      <footer>{count(states, "state")}</footer>
    </>
  );
}

function Repair(props: ReportProps<Report & ThreadsRepair>) {
  const { bench, job, report } = props;
  const isChanged = report.changes.length > 0;
  const [before, after] = [mainFile(job).text, report.source ?? ""];
  return (
    <>
      {isChanged && <Changes changes={report.changes} />}
      {isChanged && (
        <div>
          <FileDiff before={before} after={after} />
        </div>
      )}
      {report.verdict === "repaired" && <ApplyButton bench={bench} job={job} edits={report.edits} />}
      {report.verdict !== "correct" &&
        report.searches.map((search) => (
          <Search key={search.mode} search={search} isCompared={report.searches.length > 1} onLine={pointer(props)} />
        ))}
    </>
  );
}

interface SearchProps {
  search: ThreadsSearch;
  isCompared: boolean;
  onLine: OnLine;
}

function Search({ search, isCompared, onLine }: SearchProps) {
  return (
    <section class="threads-search">
      <h3>
        {isCompared ? modeNames[search.mode] : "The search"}
        <span class="muted">
          {count(search.round_count, "round")} · {count(search.states, "state")} · {duration(search.ms)}
        </span>
      </h3>
      {isCompared && (
        <p>
          <Prose text={search.conclusion} />
        </p>
      )}
      <Orders search={search} />
      <Rounds rounds={search.rounds} onLine={onLine} />
    </section>
  );
}
