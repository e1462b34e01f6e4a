import { CircleX, Droplet, Lock, ShieldCheck, Shuffle, Zap } from "lucide-preact";
import type { GoBugKind, Progress, Report, ScheduleStep } from "../generated/types";
import { Lanes } from "../lanes/Lanes";
import type { ReportProps } from "../shell/engine";
import { roughly } from "../shell/format";
import { type Headline, ReportCard } from "../shell/views/Card";
import { Figure } from "../shell/views/Figure";
import { Tests } from "./Tests";

export type Finding = GoBugKind | "safe";

export const headlines: Record<Finding, Headline> = {
  safe: { icon: ShieldCheck, title: "Safe" },
  deadlock: { icon: Lock, title: "Deadlock" },
  leak: { icon: Droplet, title: "Goroutine leak" },
  panic: { icon: Zap, title: "Panic" },
  race: { icon: Shuffle, title: "Data race" },
  test: { icon: CircleX, title: "Failing test" },
};

function checkOf(report: Report) {
  return report.type === "go" && report.view === "check" ? report : undefined;
}

/** Nothing for a report without a verdict. */
export function findingOf(report: Report): Finding | undefined {
  return report.verdict === "safe" ? "safe" : (checkOf(report)?.kind ?? undefined);
}

export function ReportView({ bench, job, report }: ReportProps) {
  const check = checkOf(report);
  const finding = findingOf(report);
  const point = (step?: ScheduleStep) =>
    bench.point(step && bench.shows(job) ? { file: step.file ?? report.file, line: step.line } : undefined);
  const subject = job.files.length > 1 ? report.file : undefined;
  return (
    <ReportCard {...{ bench, job, report, subject }} headline={finding && headlines[finding]}>
      {check && check.tests.length > 1 && <Tests bench={bench} job={job} tests={check.tests} />}
      {check?.schedule && <Lanes schedule={check.schedule} onStep={point} />}
      {check?.output && (
        <details class="go-output">
          <summary>What it prints</summary>
          <pre>{check.output}</pre>
        </details>
      )}
    </ReportCard>
  );
}

export function ProgressView({ progress }: { progress: Progress }) {
  if (progress.type !== "go") return null;
  return (
    <dl class="figures">
      <Figure name="States" value={roughly(progress.states)} />
    </dl>
  );
}
