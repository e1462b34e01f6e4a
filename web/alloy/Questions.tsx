import { Check, RotateCcw, X } from "lucide-preact";
import type { Job, Repair, RepairOptions, RepairQuestion, Report } from "../generated/types";
import type { Bench } from "../shell/bench";
import type { ReportProps } from "../shell/engine";
import { count } from "../shell/format";
import { Checkbox } from "../shell/views/fields";
import { Prose } from "../shell/views/Prose";
import { Instances, usePosition } from "./instance/Instances";

type RepairJob = Extract<Job, { engine: "alloy"; verb: "repair" }>;

/** What tells the best repairs apart, and the answers so far. Each answer starts the search again. */
export function Questions({ bench, job, report }: ReportProps<Report & Repair>) {
  const { options } = job as RepairJob;
  const { examples = [], keep_examples = false }: Partial<RepairOptions> = options;
  const search = (changes: Partial<RepairOptions>) =>
    bench.run({ engine: "alloy", verb: "repair", options: { ...options, ...changes } });
  if (!bench.shows(job)) return null;
  return (
    <>
      {report.question && (
        <Question
          bench={bench}
          question={report.question}
          onAnswer={(command) => search({ examples: [...examples, command] })}
        />
      )}
      {examples.length > 0 && (
        <div class="row">
          <Checkbox
            label={`Add my ${count(examples.length, "answer")} to the model, as commands`}
            value={keep_examples}
            onChange={(keep_examples) => search({ keep_examples })}
          />
          <button type="button" class="quiet" onClick={() => search({ examples: examples.slice(0, -1) })}>
            <RotateCcw /> Take back the last answer
          </button>
        </div>
      )}
    </>
  );
}

interface QuestionProps {
  bench: Bench;
  question: RepairQuestion;
  onAnswer(command: string): void;
}

function Question({ bench, question: { text, instance, yes, no }, onAnswer }: QuestionProps) {
  const position = usePosition();
  return (
    <section class="question stack" aria-label="Question">
      <p>
        The best repairs differ in meaning.{" "}
        <strong>
          <Prose text={text} />
        </strong>
      </p>
      <Instances bench={bench} instances={[instance]} position={position} />
      <div class="row">
        <button type="button" onClick={() => onAnswer(yes)}>
          <Check /> Yes
        </button>
        <button type="button" onClick={() => onAnswer(no)}>
          <X /> No
        </button>
      </div>
    </section>
  );
}
