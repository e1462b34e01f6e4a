import { Ban, BellOff, CheckCheck, SearchX, Wrench } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type {
  Change,
  Difference,
  Fix,
  Instance,
  Job,
  RejectedFix,
  Repair,
  RepairKind,
  Report,
} from "../generated/types";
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
import { Questions } from "./Questions";

function standingOf(job: Job, { verdict, rejected }: Report & Repair): { headline?: Headline; advice?: string } {
  const hasMarks = job.files.some(({ text }) => text.includes("#m#"));
  if (rejected) {
    return {
      headline: { icon: BellOff, title: "Only changes that silence the commands" },
      advice: "The command may be what is wrong, or the model may lack more than a repair can add.",
    };
  }
  switch (verdict) {
    case "repaired":
      return { headline: { icon: Wrench, title: "Repaired" } };
    case "correct":
      return { headline: { icon: CheckCheck, title: "Already correct" } };
    case "exhausted":
      return {
        headline: { icon: SearchX, title: "No repair within this depth" },
        advice: hasMarks ? "Raise the depth, or mark another expression." : "Raise the depth.",
      };
    case "impossible":
      return {
        headline: { icon: Ban, title: hasMarks ? "No repair at these marks" : "No repair is possible" },
        advice: `A deeper search would not help. ${hasMarks ? "Mark another expression, or a larger one." : "Look at the commands."}`,
      };
    case "timeout":
      return { advice: `Raise the time limit in Options${hasMarks ? ", or mark less" : ""}.` };
    default:
      return {};
  }
}

const kinds: Record<RepairKind, string> = { edit: "A local edit", hole: "One part is new", rewrite: "Written anew" };

type Props = ReportProps<Report & Repair>;

export function RepairCard(props: Props) {
  const { bench, job, report } = props;
  const { headline, advice } = standingOf(job, report);
  return (
    <ReportCard {...props} headline={headline}>
      {report.verdict === "repaired" && (
        <Hints {...props}>
          <Fixes {...props} />
          <Questions {...props} />
        </Hints>
      )}
      {report.rejected && <RejectedView job={job} {...report.rejected} />}
      {report.verdict !== "repaired" && <Questions {...props} />}
      {report.verdict === "correct" && report.edits.length + report.modules.length > 0 && (
        <ApplyFix bench={bench} job={job} fix={report} label="Remove marks" />
      )}
      {advice && <p class="muted">{advice}</p>}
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
        <summary>Whole diff</summary>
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
      {fix.allowed && fix.difference?.of_given && (
        <Example key={fix.allowed} bench={bench} name="allowed" instance={fix.allowed}>
          An instance that it still allows
        </Example>
      )}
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

function RejectedView({ job, changes, reason }: RejectedFix & { job: Job }) {
  return (
    <>
      <p class="note sentence">
        <Prose text={`This passes every command, but is rejected: ${reason}.`} />
      </p>
      {changes.map((change) => (
        <ChangeView key={change} job={job} {...change} />
      ))}
    </>
  );
}

function ChangeView({ job, paragraph, summary, file, line, before, after, operators }: Change & { job: Job }) {
  return (
    <figure class="change">
      <figcaption>
        <code>{paragraph}</code> <span class="muted">{lineIn(job, file, line)}</span>
      </figcaption>
      <PassageDiff before={before} after={after} />
      <p class="sentence">
        <Prose text={`${summary.replace(/^t/, "T")}.`} />
      </p>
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
  return (
    <Example bench={bench} name="difference" instance={instance}>
      {of_given ? "A counterexample to" : "An instance of"} <code>{command}</code> that the repair{" "}
      {of_given ? "removes" : "allows"}
    </Example>
  );
}

interface ExampleProps {
  bench: Bench;
  /** Under which a link keeps whether it is open. */
  name: string;
  instance: Instance;
  children: ComponentChildren;
}

function Example({ bench, name, instance, children }: ExampleProps) {
  const isOpen = useShown(name, false);
  const position = usePosition();
  const toggle = (event: ToggleEvent) => {
    isOpen.value = event.newState === "open";
  };
  return (
    <details open={isOpen.value} onToggle={toggle}>
      <summary>{children}</summary>
      <div class="stack">{isOpen.value && <Instances bench={bench} instances={[instance]} position={position} />}</div>
    </details>
  );
}
