import { CircleHelp, CircleSlash, Hourglass, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Status, Verdict } from "../../generated/types";
import type { ReportProps } from "../engine";
import { count, duration } from "../format";
import { firstToldIn } from "../warnings";
import { Diagnostics } from "./Diagnostics";
import { Prose } from "./Prose";

/** More would push the result itself out of sight. */
const WARNINGS_UNFOLDED = 3;

export interface Headline {
  icon: LucideIcon;
  title: string;
}

interface CardProps extends Headline {
  tone: Status | "busy";
  /** What the result is about, such as a command. */
  subject?: string;
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ icon: Icon, title, tone, subject, aside, children }: CardProps) {
  return (
    <article class="card" data-tone={tone}>
      <header>
        <span class="badge">
          <Icon />
        </span>
        <h2>{title}</h2>
        {subject && (
          <code class="subject ellipsis" title={subject}>
            {subject}
          </code>
        )}
        <span class="aside">{aside}</span>
      </header>
      {children}
    </article>
  );
}

/** For the verdicts that any engine may give. */
const commonHeadlines: Partial<Record<Verdict, Headline>> = {
  timeout: { icon: Hourglass, title: "Timed out" },
  cancelled: { icon: CircleSlash, title: "Stopped" },
  unknown: { icon: CircleHelp, title: "Undecided" },
  unsupported: { icon: CircleSlash, title: "Not supported" },
  error: { icon: TriangleAlert, title: "Error" },
};

/** What a result is of. */
export function originOf(command: string, file: string) {
  return [command, file].filter(Boolean).join(" · ");
}

interface ReportCardProps extends ReportProps {
  /** For a verdict of the engine's own. */
  headline?: Headline;
  /** The command, check or test. Without it, the verb is named. */
  subject?: string;
  children?: ComponentChildren;
}

/** The parts that every report has, around those that the engine adds. */
export function ReportCard({ bench, job, report, headline, subject, children }: ReportCardProps) {
  const { verdict, status, ms, message, diagnostics, notes } = report;
  const shown = headline ?? commonHeadlines[verdict] ?? { icon: CircleHelp, title: verdict };
  return (
    <Card
      {...shown}
      tone={status}
      subject={originOf(subject && subject !== report.file ? subject : job.verb, report.file)}
      aside={duration(ms)}
    >
      {message !== diagnostics[0]?.message && (
        <p class="sentence">
          <Prose text={message} />
        </p>
      )}
      {diagnostics.length > 0 && <Diagnostics bench={bench} diagnostics={diagnostics} job={job} />}
      <Warnings bench={bench} job={job} report={report} />
      {notes.map((note) => (
        <p class="note sentence" key={note}>
          <Prose text={note} />
        </p>
      ))}
      {children}
    </Card>
  );
}

function Warnings({ bench, job, report }: ReportProps) {
  const warnings = firstToldIn(report, bench.search.peek()?.results.peek() ?? []);
  const folded = warnings.slice(WARNINGS_UNFOLDED);
  if (warnings.length === 0) return null;
  return (
    <div>
      <Diagnostics bench={bench} warnings={warnings.slice(0, WARNINGS_UNFOLDED)} job={job} />
      {folded.length > 0 && (
        <details>
          <summary>{count(folded.length, "more warning")}</summary>
          <Diagnostics bench={bench} warnings={folded} job={job} />
        </details>
      )}
    </div>
  );
}
