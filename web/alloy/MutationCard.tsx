import { useSignal } from "@preact/signals";
import { Dna } from "lucide-preact";
import type { Mutation, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { ReportCard } from "../shell/views/Card";
import { Figure } from "../shell/views/Figure";
import { PlaceButton } from "./PlaceButton";

const SURVIVORS_AT_ONCE = 20;

export function MutationCard(props: ReportProps<Report & Mutation>) {
  const { bench, job, report } = props;
  const most = useSignal(SURVIVORS_AT_ONCE);
  const survivors = report.mutants.filter(({ fate }) => fate === "survived");
  const showMore = () => {
    most.value += SURVIVORS_AT_ONCE;
  };
  return (
    <ReportCard
      {...props}
      headline={report.verdict === "generated" ? { icon: Dna, title: "Mutation score" } : undefined}
    >
      <dl class="figures">
        <Figure name="Score" value={report.score === null ? "None" : `${Math.floor(100 * report.score)}%`} />
        <Figure name="Killed" value={String(report.killed)} />
        <Figure name="Survived" value={String(report.survived)} />
      </dl>
      {survivors.length > 0 && (
        <>
          <p class="muted">Each of these changes what the model means, and no command notices.</p>
          <ol class="findings" aria-label="Survivors">
            {survivors.slice(0, most.value).map((mutant) => (
              <li key={mutant}>
                {mutant.changes.map(({ file, range, paragraph, after }) => (
                  <PlaceButton key={range} {...{ bench, job, file, range, paragraph }}>
                    {after}
                  </PlaceButton>
                ))}
              </li>
            ))}
          </ol>
        </>
      )}
      {survivors.length > most.value && (
        <button type="button" onClick={showMore}>
          Show more of {count(survivors.length, "survivor")}
        </button>
      )}
    </ReportCard>
  );
}
