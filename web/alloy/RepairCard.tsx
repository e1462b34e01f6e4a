import { Ban, CheckCheck, SearchX, Wrench } from "lucide-preact";
import type { Change, Difference, Fix, Job, Repair, RepairKind, Report, Verdict } from "../generated/types";
import type { Bench } from "../shell/bench";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { mainFile } from "../shell/jobs";
import { useShown } from "../shell/shown";
import { type Headline, ReportCard } from "../shell/views/Card";
import { FileDiff, PassageDiff } from "../shell/views/Diff";
import { Pager } from "../shell/views/Pager";
import { Prose } from "../shell/views/Prose";
import { ApplyFix } from "./ApplyFix";
import { Hints } from "./Hints";
import { Instances, usePosition } from "./instance/Instances";
import { lineIn } from "./PlaceButton";

const headlines: Partial<Record<Verdict, Headline>> = {
  repaired: { icon: Wrench, title: "Repaired" },
  correct: { icon: CheckCheck, title: "Already correct" },
  exhausted: { icon: SearchX, title: "No repair within this depth" },
  impossible: { icon: Ban, title: "No repair at these marks" },
};

const advice: Partial<Record<Verdict, string>> = {
  exhausted: "Raise the depth, or mark another expression.",
  impossible: "A deeper search would not help. Mark another expression, or a larger one.",
  timeout: "Raise the time limit in Options, or mark less.",
};

const kinds: Record<RepairKind, string> = { edit: "A local edit", hole: "One part is new", rewrite: "Written anew" };

type Props = ReportProps<Report & Repair>;

export function RepairCard(props: Props) {
  const { bench, job, report } = props;
  return (
    <ReportCard {...props} headline={headlines[report.verdict]}>
      {report.verdict === "repaired" && (
        <Hints {...props}>
          <Fixes {...props} />
        </Hints>
      )}
      {report.verdict === "correct" && report.edits.length + report.modules.length > 0 && (
        <ApplyFix bench={bench} job={job} fix={report} label="Remove marks" />
      )}
      {advice[report.verdict] && <p class="muted">{advice[report.verdict]}</p>}
      <footer>
        {report.failing.length > 0 && (
          <span>
            {report.verdict === "repaired" ? "Failed before" : "Failing"}: <code>{report.failing.join(", ")}</code>
          </span>
        )}
        <span>
          {count(report.candidates, "candidate")} · {count(report.solver_calls, "solver call")}
        </span>
      </footer>
    </ReportCard>
  );
}

/** The best repair and its alternatives, one at a time. */
function Fixes({ bench, job, report }: Props) {
  const fixes: Fix[] = [report, ...report.alternatives];
  const index = useShown("repair", 0, (index: number) => index < fixes.length);
  const fix = fixes[index.value] ?? report;
  const turn = (to: number) => {
    index.value = to;
  };
  return (
    <>
      <div class="row">
        <Standing {...fix} />
        <Pager noun="repair" index={index.value} length={fixes.length} onTurn={turn} />
      </div>
      {fix.changes.map((change) => (
        <ChangeView key={change} job={job} {...change} />
      ))}
      <ApplyFix bench={bench} job={job} fix={fix} />
      <details>
        <summary>Whole diff, with the marks removed</summary>
        <FileDiff before={mainFile(job).text} after={fix.source ?? ""} />
        {fix.modules.map(({ file, given, source }) => (
          <figure class="change" key={file}>
            <figcaption>
              <code>{file}</code>
            </figcaption>
            <FileDiff before={given} after={source} />
          </figure>
        ))}
      </details>
      {fix.difference && <DifferenceView key={fix} bench={bench} {...fix.difference} />}
    </>
  );
}

function Standing({ kind, distance, larger_scope, vacuous }: Fix) {
  const facts = [
    kind && kinds[kind],
    `${count(distance, "token")} changed`,
    larger_scope.verdict !== "unknown" && `${larger_scope.verdict} in a larger scope`,
    vacuous && "vacuous",
  ];
  return <p class="muted">{facts.filter(Boolean).join(" · ")}</p>;
}

function ChangeView({ job, paragraph, file, line, before, after, operators }: Change & { job: Job }) {
  return (
    <figure class="change">
      <figcaption>
        <code>{paragraph}</code> <span class="muted">{lineIn(job, file, line)}</span>
      </figcaption>
      <PassageDiff before={before} after={after} />
      <ol>
        {operators.map(({ name, description }, index) => (
          <li key={index}>
            <span class="tag">{name}</span> <Prose text={description} />
          </li>
        ))}
      </ol>
    </figure>
  );
}

function DifferenceView({ bench, command, of_given, instance }: Difference & { bench: Bench }) {
  const isOpen = useShown("difference", false);
  const position = usePosition();
  const toggle = (event: ToggleEvent) => {
    isOpen.value = event.newState === "open";
  };
  return (
    <details open={isOpen.value} onToggle={toggle}>
      <summary>
        {of_given ? "A counterexample to" : "An instance of"} <code>{command}</code> that the repair{" "}
        {of_given ? "removes" : "allows"}
      </summary>
      <div class="stack">{isOpen.value && <Instances bench={bench} instances={[instance]} position={position} />}</div>
    </details>
  );
}
