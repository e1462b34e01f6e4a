import { Workflow } from "lucide-preact";
import type { AlphaGraph, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { ReportCard } from "../shell/views/Card";
import { Svg } from "../shell/views/Svg";
import { SaveButton, Wide } from "./Inference";

export function GraphCard({ report, ...context }: ReportProps<Report & AlphaGraph>) {
  const headline = report.verdict === "generated" ? { icon: Workflow, title: "Reduction graph" } : undefined;
  return (
    <ReportCard {...context} report={report} headline={headline}>
      <Wide label="Picture">
        <Svg markup={report.svg} label="Reduction graph" />
      </Wide>
      <p class="note">Each step has the line of its rule. A bold box is a normal form, and a dashed one goes on.</p>
      <details>
        <summary>The terms in full</summary>
        <pre class="alpha-text">{report.nodes.map(({ term }) => term).join("\n")}</pre>
      </details>
      <div class="row">
        <SaveButton label="SVG" name="graph.svg" text={report.svg} />
        <SaveButton label="LaTeX" name="graph.tex" text={report.latex} />
      </div>
    </ReportCard>
  );
}
