import { Sigma } from "lucide-preact";
import type { AlphaRule, AlphaRules, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { ReportCard } from "../shell/views/Card";
import { ClauseLink } from "./Derivation";
import { Inference, SaveButton, Wide } from "./Inference";

/** A page that lays out more than this stalls. */
const MOST_RULES = 500;

function groupsOf(rules: AlphaRule[]) {
  const groups: { subject: string; rules: AlphaRule[] }[] = [];
  for (const rule of rules) {
    const last = groups.at(-1);
    if (last?.subject === rule.subject) last.rules.push(rule);
    else groups.push({ subject: rule.subject, rules: [rule] });
  }
  return groups;
}

export function RulesCard({ report, ...context }: ReportProps<Report & AlphaRules>) {
  const rest = report.rules.length - MOST_RULES;
  return (
    <ReportCard {...context} report={report} headline={{ icon: Sigma, title: "Rules" }}>
      <div class="row">
        <SaveButton label="LaTeX" name="rules.tex" text={report.latex} />
      </div>
      {groupsOf(report.rules.slice(0, MOST_RULES)).map(({ subject, rules }) => (
        <section class="alpha-derivation" key={rules}>
          <h3>{subject}</h3>
          <Wide label={`Rules of ${subject}`}>
            <div class="alpha-rules">
              {rules.map((rule) => (
                <Inference
                  key={rule}
                  conclusion={<code>{rule.conclusion}</code>}
                  label={<ClauseLink {...context} clause={rule.clause} />}
                >
                  {rule.premises.map((premise, index) => (
                    <code key={index}>{premise}</code>
                  ))}
                </Inference>
              ))}
            </div>
          </Wide>
        </section>
      ))}
      {rest > 0 && <footer>The LaTeX has {count(rest, "more rule")}</footer>}
    </ReportCard>
  );
}
