import { CircleCheck, CircleX } from "lucide-preact";
import type { AlphaAnswers, Report, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { type Headline, ReportCard } from "../shell/views/Card";
import { Pager } from "./Pager";

const headlines: Partial<Record<Verdict, Headline>> = {
  yes: { icon: CircleCheck, title: "Yes" },
  no: { icon: CircleX, title: "No" },
};

/** A page that lays out more than this of one answer stalls. */
const LONGEST_ANSWER = 20_000;

function shortened(answer: string) {
  const rest = answer.length - LONGEST_ANSWER;
  return rest > 0 ? `${answer.slice(0, LONGEST_ANSWER)}… and ${count(rest, "more character")}` : answer;
}

export function AnswerCard({ report, ...context }: ReportProps<Report & AlphaAnswers>) {
  return (
    <ReportCard {...context} report={report} headline={headlines[report.verdict]} subject={report.name}>
      <Pager {...context} noun="answer" report={report} itemsOf={({ answers }) => answers}>
        {(answer) => answer !== "true" && <pre class="alpha-text">{shortened(answer)}</pre>}
      </Pager>
      {report.trace.length > 0 && (
        <details>
          <summary>{count(report.trace.length, "traced call")}</summary>
          <pre class="alpha-text">{shortened(report.trace.join("\n"))}</pre>
        </details>
      )}
    </ReportCard>
  );
}
