import { useSignal } from "@preact/signals";
import { Check, CircleCheck, CircleDashed, CircleHelp, CircleX, Lightbulb, PartyPopper } from "lucide-preact";
import type { ComponentType } from "preact";
import type { ExerciseGoal, Status, Verdict } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { messageOf } from "../shell/format";
import { type Headline, ReportCard } from "../shell/views/Card";
import { Ladder } from "./Student";

const headlines: Partial<Record<Verdict, Headline>> = {
  solved: { icon: PartyPopper, title: "Solved" },
  ok: { icon: Check, title: "No errors" },
  unsolved: { icon: CircleDashed, title: "Not solved yet" },
};

const outcomes: Record<Status, Headline> = {
  success: { icon: CircleCheck, title: "met" },
  finding: { icon: CircleX, title: "not met" },
  invalid: { icon: CircleX, title: "not met" },
  undecided: { icon: CircleHelp, title: "undecided" },
};

const expectations = {
  allowed: "rules this out.",
  rejected: "lets this happen.",
};

interface Props extends ReportProps {
  /** How the engine shows its own reports. */
  EngineView: ComponentType<ReportProps>;
}

export function Judgement({ report, EngineView, ...context }: Props) {
  const judgement = report.type === "exercise" && report.view === "judgement" ? report : undefined;
  const goals = judgement?.goals ?? [];
  const chosen = useSignal(goals.find(({ status }) => status !== "success"));
  const goal = chosen.value;
  return (
    <>
      <ReportCard {...context} report={report} subject="answer" headline={headlines[report.verdict]}>
        {goals.length > 1 && (
          <ul class="goals" aria-label="Goals">
            {goals.map((each) => {
              const { icon: Icon, title } = outcomes[each.status];
              const choose = () => {
                chosen.value = each;
              };
              return (
                <li key={each.name} data-tone={each.status}>
                  <button
                    type="button"
                    aria-pressed={each === goal}
                    aria-label={`${each.name}: ${title}`}
                    onClick={choose}
                  >
                    <Icon /> {each.name}
                  </button>
                </li>
              );
            })}
          </ul>
        )}
        {goal && <Expectation goal={goal} whose="Your answer" />}
        {goal?.status === "finding" && !goal.objection && judgement?.computes_hints && (
          <ComputedHints key={goal} {...context} goal={goal} />
        )}
        {report.status === "success" && (
          <p class="muted">To hand it in, press Share and send the link or the case file.</p>
        )}
      </ReportCard>
      {goal && <EngineView key={goal} {...context} report={goal.report} />}
      {judgement && judgement.extras.length > 0 && <h2 class="extras">Other commands, which do not count</h2>}
      {judgement?.extras.map((extra) => (
        <EngineView key={extra} {...context} report={extra} />
      ))}
    </>
  );
}

/** What a right answer does with a goal's counterexample, and that too if it is a text. */
export function Expectation({ goal: { should_be, quote }, whose }: { goal: ExerciseGoal; whose: string }) {
  return (
    <>
      {should_be && (
        <p class="expectation" data-expectation={should_be}>
          <strong>Should be {should_be}.</strong> {whose} {expectations[should_be]}
        </p>
      )}
      {quote && <pre class="quote">{quote}</pre>}
    </>
  );
}

function ComputedHints({ bench, job, goal }: Omit<ReportProps, "report"> & { goal: ExerciseGoal }) {
  const [hints, remark] = [useSignal<string[]>([]), useSignal("")];
  const ask = async () => {
    remark.value = "Looking for a small change…";
    try {
      const { files, limits } = job;
      const [report] = await bench.ask({
        engine: "exercise",
        verb: "hints",
        options: { goal: goal.name },
        files,
        limits,
      });
      hints.value = report?.type === "exercise" && report.view === "hints" ? report.hints : [];
      remark.value = report?.message ?? "";
    } catch (error) {
      remark.value = messageOf(error);
    }
  };
  if (hints.value.length > 0) return <Ladder hints={hints.value} start={1} />;
  if (remark.value) return <p class="muted">{remark.value}</p>;
  return (
    <div class="row">
      <button type="button" onClick={ask}>
        <Lightbulb /> Hint for my answer
      </button>
    </div>
  );
}
