import { Bug } from "lucide-preact";
import type { AlphaMutant, AlphaMutants, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { ReportCard } from "../shell/views/Card";
import { Clauses } from "./Derivation";

/** A page that lays out more than this stalls. */
const MOST_ROWS = 500;

function rowsOf(mutants: AlphaMutant[]) {
  return mutants.slice(0, MOST_ROWS).map(({ clause, text, killer }) => ({
    clause,
    text: text || clause.text,
    remark: [text ? "" : "left out", killer].filter(Boolean).join(", "),
  }));
}

export function MutantsCard({ report, ...context }: ReportProps<Report & AlphaMutants>) {
  const survivors = report.mutants.filter(({ killer }) => killer === null);
  const killed = report.mutants.filter(({ killer }) => killer !== null);
  const headline = report.verdict === "generated" ? { icon: Bug, title: "Mutants" } : undefined;
  return (
    <ReportCard {...context} report={report} headline={headline}>
      {survivors.length > 0 && (
        <section class="alpha-derivation">
          <h3>Nothing notices these</h3>
          <Clauses {...context} label="Survivors" rows={rowsOf(survivors)} />
        </section>
      )}
      {killed.length > 0 && (
        <details>
          <summary>{count(killed.length, "noticed mutant")}</summary>
          <Clauses {...context} label="Noticed mutants" rows={rowsOf(killed)} />
        </details>
      )}
    </ReportCard>
  );
}
