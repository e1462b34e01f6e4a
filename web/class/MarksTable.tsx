import { useEffect, useRef } from "preact/hooks";
import type { Mark, Outcome, Row, Submission } from "../generated/class";
import { Pager } from "../shell/views/Pager";
import { Prose } from "../shell/views/Prose";
import type { ClassProps, Place } from "./ClassView";

const PAGE = 50;
const OUTCOMES: Outcome[] = ["solved", "unsolved", "undecided", "invalid"];
const SIGNS: Record<Mark["is"], string> = { met: "1", missed: "0", undecided: "?", unjudged: "0" };

/** The table of `smallscope grade`, a page at a time. */
export function MarksTable({ marking, scheme, place, open }: ClassProps) {
  const { query, outcome, page, opened } = place.value;
  const change = (changes: Partial<Place>) => {
    place.value = { ...place.value, page: 0, ...changes };
  };
  const rows = marking.rows.value;
  const words = query.toLowerCase().split(/\s+/);
  const matches = [...marking.submissions.value.entries()].filter(
    ([index, { name }]) =>
      (!outcome || rows[index]?.outcome === outcome) && words.every((word) => name.toLowerCase().includes(word)),
  );
  const body = useRef<HTMLTableSectionElement>(null);
  // Back from an answer, the teacher goes on from its row.
  useEffect(() => body.current?.querySelector<HTMLElement>('[aria-current="true"] button')?.focus(), []);
  return (
    <section class="marks" aria-label="Marks">
      <div class="row">
        <input
          type="search"
          aria-label="Search the names"
          placeholder="Search the names"
          value={query}
          onInput={(event) => change({ query: event.currentTarget.value })}
        />
        <select
          aria-label="Verdict"
          value={outcome}
          onChange={(event) => change({ outcome: event.currentTarget.value })}
        >
          <option value="">All verdicts</option>
          {OUTCOMES.map((name) => (
            <option key={name} value={name}>{`${name} (${rows.filter((row) => row?.outcome === name).length})`}</option>
          ))}
        </select>
        <Pager
          noun="page of marks"
          index={page}
          length={Math.ceil(matches.length / PAGE)}
          onTurn={(page) => change({ page })}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <div class="rows" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>Submission</th>
              <th>Verdict</th>
              <th>Met</th>
              {scheme.goals.map((goal) => (
                <th key={goal} class="goal" title={goal}>
                  <span>{goal}</span>
                </th>
              ))}
              <th>Remark</th>
            </tr>
          </thead>
          <tbody ref={body}>
            {matches.slice(page * PAGE, (page + 1) * PAGE).map(([index, submission]) => (
              <tr key={index} aria-current={index === opened}>
                <Cells submission={submission} row={rows[index]} goals={scheme.goals.length} open={() => open(index)} />
              </tr>
            ))}
          </tbody>
        </table>
        {matches.length === 0 && <p class="muted">No submission matches.</p>}
      </div>
    </section>
  );
}

function Cells({ submission, row, goals, open }: { submission: Submission; row?: Row; goals: number; open(): void }) {
  const name = <bdi>{row?.name ?? submission.name}</bdi>;
  return (
    <>
      <th scope="row">
        {submission.files.length > 0 ? (
          <button type="button" onClick={open}>
            {name}
          </button>
        ) : (
          name
        )}
      </th>
      {row ? (
        <>
          <td data-mark={row.outcome}>{row.outcome}</td>
          <td>{`${row.marks.filter((mark) => mark.is === "met").length}/${goals}`}</td>
          {row.marks.map((mark, goal) => (
            <td key={goal} class="goal" data-mark={mark.is}>
              {SIGNS[mark.is]}
            </td>
          ))}
          <td class="remark">
            <Prose text={row.remark} />
          </td>
        </>
      ) : (
        <td class="muted" colSpan={goals + 3}>
          not marked yet
        </td>
      )}
    </>
  );
}
