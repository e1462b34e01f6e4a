import { Network, ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-preact";
import type { AlphaCheck, AlphaCounterexample, AlphaCoverage, Report, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { useShown } from "../shell/shown";
import { type Headline, ReportCard } from "../shell/views/Card";
import { Clauses, type Context, Derivation } from "./Derivation";
import { SaveButton } from "./Inference";
import { Pager } from "./Pager";

const headlines: Partial<Record<Verdict, Headline>> = {
  counterexample: { icon: ShieldAlert, title: "Counterexample found" },
  none: { icon: ShieldCheck, title: "No counterexample" },
};

const untested: Headline = { icon: ShieldQuestion, title: "Nothing tested" };

export function CheckCard({ report, ...context }: ReportProps<Report & AlphaCheck>) {
  const isUntested = report.is_vacuous && report.status === "undecided" && !report.sampled?.cases;
  return (
    <ReportCard
      {...context}
      report={report}
      headline={isUntested ? untested : headlines[report.verdict]}
      subject={report.name}
    >
      {report.unmet && <Clauses {...context} label="Unmet hypothesis" rows={[{ clause: report.unmet }]} />}
      <Pager {...context} noun="counterexample" report={report} itemsOf={({ counterexamples }) => counterexamples}>
        {(found) => <Counterexample {...context} key={found} found={found} />}
      </Pager>
      {report.coverage && <Coverage {...context} coverage={report.coverage} />}
    </ReportCard>
  );
}

function Counterexample({ found, ...context }: Context & { found: AlphaCounterexample }) {
  const bindings = found.bindings.map(({ variable, value }) => `${variable} = ${value}`);
  const asTree = useShown("tree", false);
  return (
    <>
      {bindings.length > 0 && <pre class="alpha-text">{bindings.join("\n")}</pre>}
      <Derivation {...context} title="The hypotheses hold" steps={found.hypotheses} asTree={asTree.value} />
      <Derivation {...context} title="The conclusion fails" steps={found.conclusion} asTree={asTree.value} />
      <div class="row">
        <button type="button" aria-pressed={asTree.value} onClick={() => (asTree.value = !asTree.value)}>
          <Network /> Proof tree
        </button>
        <SaveButton label="LaTeX" name="counterexample.tex" text={found.latex} />
      </div>
    </>
  );
}

function Coverage({ coverage: { clauses, unused }, ...context }: Context & { coverage: AlphaCoverage }) {
  const summary = `The cases used ${clauses - unused.length} of ${count(clauses, "clause")}`;
  if (unused.length === 0) return clauses > 0 ? <footer>{summary}</footer> : null;
  return (
    <details>
      <summary>{summary}</summary>
      <Clauses {...context} label="Unused clauses" rows={unused.map((clause) => ({ clause }))} />
    </details>
  );
}
