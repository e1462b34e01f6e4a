import { Info } from "lucide-preact";
import type { ReportProps } from "../shell/engine";
import { ReportCard } from "../shell/views/Card";
import { AnswerCard } from "./AnswerCard";
import { CheckCard } from "./CheckCard";
import { GraphCard } from "./GraphCard";
import { MutantsCard } from "./MutantsCard";
import { RepairCard } from "./RepairCard";
import { RulesCard } from "./RulesCard";

export function ReportView({ report, ...context }: ReportProps) {
  if (report.type !== "alpha") {
    const headline = report.verdict === "ok" ? { icon: Info, title: "Done" } : undefined;
    return <ReportCard {...context} report={report} headline={headline} />;
  }
  if (report.view === "query") return <AnswerCard {...context} report={report} />;
  if (report.view === "check") return <CheckCard {...context} report={report} />;
  if (report.view === "repair") return <RepairCard {...context} report={report} />;
  if (report.view === "mutants") return <MutantsCard {...context} report={report} />;
  if (report.view === "rules") return <RulesCard {...context} report={report} />;
  if (report.view === "graph") return <GraphCard {...context} report={report} />;
  const title = report.view === "text" ? "Answer" : "Nothing to run";
  return (
    <ReportCard {...context} report={report} headline={{ icon: Info, title }}>
      {report.view === "text" && report.lines.length > 0 && <pre class="alpha-text">{report.lines.join("\n")}</pre>}
    </ReportCard>
  );
}
