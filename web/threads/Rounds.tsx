// The course of a repair: what was learnt from passing runs, then each candidate, its failing trace and its lesson.

import { useSignal } from "@preact/signals";
import { Check, X } from "lucide-preact";
import type { ThreadsRound, ThreadsSearch } from "../generated/types";
import { count } from "../shell/format";
import { ShownScope } from "../shell/shown";
import { Prose } from "../shell/views/Prose";
import { type OnLine, Trace } from "./Trace";

const ROUNDS_AT_ONCE = 25;

interface RoundsProps {
  rounds: ThreadsRound[];
  opensLast?: boolean;
  onLine?: OnLine;
}

export function Orders({ search: { orders, passing_runs } }: { search: ThreadsSearch }) {
  if (passing_runs === 0) return null;
  const summary = `Learnt from ${count(passing_runs, "passing run")}: ${count(orders.length, "order")} to keep`;
  if (orders.length === 0) return <p class="muted">{summary}</p>;
  return (
    <details>
      <summary>{summary}</summary>
      <ul class="threads-list">
        {orders.map((order, index) => (
          <li key={index}>
            <code>{order.early_text}</code> (line {order.early_line}) before <code>{order.late_text}</code> (line{" "}
            {order.late_line})
          </li>
        ))}
      </ul>
    </details>
  );
}

export function Rounds({ rounds, opensLast, onLine }: RoundsProps) {
  const most = useSignal(ROUNDS_AT_ONCE);
  const showMore = () => {
    most.value += 4 * ROUNDS_AT_ONCE;
  };
  return (
    <ol class="threads-rounds" aria-label="Rounds">
      {rounds.slice(0, most.value).map((round) => (
        <Round
          key={round.number}
          round={round}
          isLatest={Boolean(opensLast) && round === rounds.at(-1)}
          onLine={onLine}
        />
      ))}
      {rounds.length > most.value && (
        <li>
          <button type="button" onClick={showMore}>
            Show more of {count(rounds.length, "round")}
          </button>
        </li>
      )}
    </ol>
  );
}

function Round({ round, isLatest, onLine }: { round: ThreadsRound; isLatest: boolean } & Pick<RoundsProps, "onLine">) {
  const chosen = useSignal<boolean | undefined>(undefined);
  const isOpen = chosen.value ?? isLatest;
  const toggle = (event: Event) => {
    event.preventDefault();
    chosen.value = !isOpen;
  };
  const escapes = round.more_escapes > 0 ? [...round.escapes, `one of ${round.more_escapes} more`] : round.escapes;
  return (
    <li>
      <details open={isOpen}>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a control. */}
        <summary onClick={toggle}>
          {round.passes ? <Check class="good" /> : <X class="bad" />}
          <strong>Round {round.number}</strong>
          <span class="ellipsis">
            <Prose text={round.outcome} />
          </span>
        </summary>
        {isOpen && (
          <div class="threads-round">
            <h3>Tried</h3>
            <Changes changes={round.changes.length > 0 ? round.changes : ["The program as it is"]} />
            {round.schedule && <h3>Failing trace</h3>}
            {/* A link does not say which rounds are open, so it has no use for their steps. */}
            <ShownScope.Provider value={undefined}>
              <Trace of={round} onLine={onLine} />
            </ShownScope.Provider>
            {escapes.length > 0 && <h3>Learnt</h3>}
            {escapes.length > 0 && <p>A repair needs {escapes.join(", or ")}.</p>}
          </div>
        )}
      </details>
    </li>
  );
}

export function Changes({ changes }: { changes: string[] }) {
  return (
    <ul class="threads-list">
      {changes.map((change, index) => (
        <li key={index} class="sentence">
          <Prose text={change} />
        </li>
      ))}
    </ul>
  );
}
