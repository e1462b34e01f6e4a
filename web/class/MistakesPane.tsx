// The class at a glance: one goal's wrong answers, in groups that make the same mistake.

import { useSignal } from "@preact/signals";
import { Wrench } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { forDocument } from "../exercise/engine";
import { Expectation } from "../exercise/Judgement";
import type { Group, Mistakes } from "../generated/class";
import type { ExerciseGoal } from "../generated/types";
import { count, messageOf } from "../shell/format";
import { Select } from "../shell/views/fields";
import { Prose } from "../shell/views/Prose";
import type { ClassProps } from "./ClassView";

/** Each costs a search for a repair. */
const GROUPS_AT_ONCE = 4;

export function MistakesPane(props: ClassProps) {
  const { marking, scheme, place } = props;
  const { goal } = place.value;
  const mistakes = marking.mistakes.value[goal];
  const describe = (index: number) => {
    const missed = marking.rows.value.filter((row) => row?.marks[index]?.is === "missed").length;
    return `${scheme.goals[index]} (${missed} wrong)`;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="mistakes only-shown" aria-label="Mistakes" tabIndex={0}>
      <Select
        label="Wrong answers to"
        value={goal}
        choices={[...scheme.goals.keys()]}
        describe={describe}
        onChange={(goal) => {
          place.value = { ...place.value, goal };
        }}
      />
      {mistakes ? (
        <Groups key={goal} {...props} mistakes={mistakes} />
      ) : (
        <p class="muted">They are grouped once every answer is marked.</p>
      )}
    </section>
  );
}

function Groups({ mistakes: { goal, groups }, ...props }: ClassProps & { mistakes: Mistakes }) {
  const most = useSignal(GROUPS_AT_ONCE);
  const showMore = () => {
    most.value += GROUPS_AT_ONCE;
  };
  if (groups.length === 0) return <p class="muted">No answer that could be judged misses this goal.</p>;
  const by = props.scheme.job.engine === "alloy" ? "meaning" : "how they fail";
  return (
    <>
      <p class="muted">{`${count(groups.length, "group")} by ${by}, the commonest first.`}</p>
      <ol class="stack" aria-label="Groups">
        {groups.slice(0, most.value).map((group) => (
          <li key={group}>
            <GroupView {...props} goal={goal} group={group} />
          </li>
        ))}
      </ol>
      {groups.length > most.value && (
        <button type="button" onClick={showMore}>
          Show more groups
        </button>
      )}
    </>
  );
}

function GroupView({ bench, marking, scheme, open, goal, group }: ClassProps & { goal: string; group: Group }) {
  const verdict = useSignal<ExerciseGoal | undefined>(undefined);
  const repair = useSignal("Looking for a repair…");
  const areNamesShown = useSignal(false);
  useEffect(() => {
    const stopper = new AbortController();
    const explain = async () => {
      verdict.value = await marking.explain(scheme, group.typical, goal, stopper.signal);
      repair.value =
        (await marking.repair(scheme, group.typical, goal, stopper.signal)) ?? "No small repair was found.";
    };
    explain().catch((error) => {
      repair.value = messageOf(error);
    });
    return () => stopper.abort();
  }, [marking, scheme, goal, group, verdict, repair]);
  const job = useMemo(() => marking.documentOf(scheme, group.typical), [marking, scheme, group]);
  const { ReportView } = forDocument(bench.engine, []);
  const toggle = (event: ToggleEvent) => {
    areNamesShown.value = event.newState === "open";
  };
  return (
    <div class="card group-of-answers">
      <h2>{count(group.members.length, "answer")}</h2>
      <pre class="quote">{group.code}</pre>
      {!group.is_compared && <p class="note">A limit was reached, so another group may mean the same.</p>}
      <p class="row">
        <Wrench />
        <span class="sentence">
          <Prose text={repair.value} />
        </span>
      </p>
      {verdict.value && (
        <>
          <Expectation goal={verdict.value} whose="This answer" />
          <ReportView bench={bench} job={job} report={verdict.value.report} />
        </>
      )}
      {/* Folded, so that the groups can be shown to the class. */}
      <details onToggle={toggle}>
        <summary>Who wrote it</summary>
        <div class="names">
          {areNamesShown.value &&
            group.members.map((member) => (
              <button type="button" key={member} onClick={() => open(member)}>
                <bdi class="ellipsis">{marking.rows.value[member]?.name}</bdi>
              </button>
            ))}
        </div>
      </details>
    </div>
  );
}
