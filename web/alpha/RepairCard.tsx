import { SearchX, ShieldCheck, Wrench } from "lucide-preact";
import type { AlphaRepair, Report, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { ApplyButton } from "../shell/views/ApplyButton";
import { type Headline, ReportCard } from "../shell/views/Card";
import { FileDiff } from "../shell/views/Diff";
import { Clauses } from "./Derivation";

const headlines: Partial<Record<Verdict, Headline>> = {
  repaired: { icon: Wrench, title: "Repaired" },
  correct: { icon: ShieldCheck, title: "Nothing to repair" },
  exhausted: { icon: SearchX, title: "No repair found" },
};

export function RepairCard({ report, ...context }: ReportProps<Report & AlphaRepair>) {
  const { change, source, blamed } = report;
  const { bench, job } = context;
  // The button edits a job's first file.
  const isChanged = ({ name }: { name: string }) => Number(name === change?.clause.file);
  const files = [...job.files].sort((a, b) => isChanged(b) - isChanged(a));
  return (
    <ReportCard {...context} report={report} headline={headlines[report.verdict]}>
      {change && source !== null && (
        <>
          <FileDiff before={change.given} after={source} />
          <ApplyButton bench={bench} job={{ ...job, files }} edits={change.edits} />
        </>
      )}
      {!change && blamed.length > 0 && (
        <section class="alpha-derivation">
          <h3>The counterexamples use these clauses, which few sound cases do</h3>
          <Clauses {...context} label="Suspect clauses" rows={blamed.map((clause) => ({ clause }))} />
        </section>
      )}
    </ReportCard>
  );
}
