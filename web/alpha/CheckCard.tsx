import { ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-preact";
import type { AlphaCheck, AlphaCounterexample, AlphaCoverage, Report, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { type Headline, ReportCard } from "../shell/views/Card";
import { ClauseLink, type Context, Derivation } from "./Derivation";
import { Pager } from "./Pager";

const headlines: Partial<Record<Verdict, Headline>> = {
  counterexample: { icon: ShieldAlert, title: "Counterexample found" },
  none: { icon: ShieldCheck, title: "No counterexample" },
};

const untested: Headline = { icon: ShieldQuestion, title: "Nothing tested" };

export function CheckCard({ report, ...context }: ReportProps<Report & AlphaCheck>) {
  const isUntested = report.verdict === "none" && report.status === "undecided";
  return (
    <ReportCard
      {...context}
      report={report}
      headline={isUntested ? untested : headlines[report.verdict]}
      subject={report.name}
    >
      <Pager {...context} noun="counterexample" report={report} itemsOf={({ counterexamples }) => counterexamples}>
        {(found) => <Counterexample {...context} key={found} found={found} />}
      </Pager>
      {report.coverage && <Coverage {...context} coverage={report.coverage} />}
    </ReportCard>
  );
}

function Counterexample({ found, ...context }: Context & { found: AlphaCounterexample }) {
  const bindings = found.bindings.map(({ variable, value }) => `${variable} = ${value}`);
  return (
    <>
      {bindings.length > 0 && <pre class="alpha-text">{bindings.join("\n")}</pre>}
      <Derivation {...context} title="The hypotheses hold" steps={found.hypotheses} />
      <Derivation {...context} title="The conclusion fails" steps={found.conclusion} />
    </>
  );
}

function Coverage({ coverage: { clauses, unused }, ...context }: Context & { coverage: AlphaCoverage }) {
  const summary = `The cases used ${clauses - unused.length} of ${count(clauses, "clause")}`;
  if (unused.length === 0) return clauses > 0 ? <footer>{summary}</footer> : null;
  return (
    <details>
      <summary>{summary}</summary>
      <ul class="alpha-steps" aria-label="Unused clauses">
        {unused.map((clause) => (
          <li key={clause}>
            <div>
              <code>{clause.text}</code>
              <ClauseLink {...context} clause={clause} />
            </div>
          </li>
        ))}
      </ul>
    </details>
  );
}
