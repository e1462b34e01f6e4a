import "./batch.css";
import { useComputed, useSignal } from "@preact/signals";
import { ChevronDown, ChevronUp, X } from "lucide-preact";
import { count, duration } from "../shell/format";
import { Pager } from "../shell/views/Pager";
import type { Workspace } from "../shell/workspace";
import { openResults, type Results, type Row, showResults } from "./results";

const PAGE = 100;
const byText = new Intl.Collator("en", { numeric: true }).compare;
const ORDERS = {
  Job: (a: Row, b: Row) => byText(a.name, b.name),
  Verdict: (a: Row, b: Row) => byText(a.verdict, b.verdict),
  Time: (a: Row, b: Row) => b.ms - a.ms,
};
const COLUMNS = ["Job", "Verdict", "Time"] as const;

/** The jobs of a results file, above the document. Each row is a link to its case. */
export function BatchPanel({ workspace }: { workspace: Workspace }) {
  const results = openResults.value;
  return results ? <Panel key={results} workspace={workspace} results={results} /> : null;
}

function Panel({ workspace, results }: { workspace: Workspace; results: Results }) {
  const [query, verdict, page, isFolded] = [useSignal(""), useSignal(""), useSignal(0), useSignal(false)];
  const order = useSignal<keyof typeof ORDERS>("Job");
  const sorted = useComputed(() => results.rows.toSorted(ORDERS[order.value]));
  const matches = useComputed(() => {
    const words = query.value.toLowerCase().split(/\s+/);
    const textOf = (row: Row) => `${row.name} ${row.command} ${row.verdict} ${row.message}`.toLowerCase();
    const hasWords = (row: Row) => words.every((word) => textOf(row).includes(word));
    return sorted.value.filter((row) => (!verdict.value || row.verdict === verdict.value) && hasWords(row));
  });
  const verdicts = useComputed(() => tally(results.rows));
  const set = <T,>(state: { value: T }, value: T) => {
    state.value = value;
    page.value = 0;
  };
  return (
    <section class="batch" aria-label="Batch results">
      <header>
        <h2 class="ellipsis">{results.name}</h2>
        <p class="muted">{summary(results)}</p>
        <input
          type="search"
          aria-label="Search the jobs"
          placeholder="Search the jobs"
          onInput={(event) => set(query, event.currentTarget.value)}
        />
        <select aria-label="Verdict" onChange={(event) => set(verdict, event.currentTarget.value)}>
          <option value="">All verdicts</option>
          {verdicts.value.map(([name, number]) => (
            <option key={name} value={name}>{`${name} (${number})`}</option>
          ))}
        </select>
        <Pager
          noun="page of jobs"
          index={page.value}
          length={Math.ceil(matches.value.length / PAGE)}
          onTurn={(index) => {
            page.value = index;
          }}
        />
        <button
          type="button"
          class="quiet icon"
          aria-label={isFolded.value ? "Show the jobs" : "Hide the jobs"}
          onClick={() => {
            isFolded.value = !isFolded.value;
          }}
        >
          {isFolded.value ? <ChevronDown /> : <ChevronUp />}
        </button>
        <button type="button" class="quiet icon" aria-label="Close the results" onClick={() => showResults(undefined)}>
          <X />
        </button>
      </header>
      <div class="rows" hidden={isFolded.value}>
        <table>
          <thead>
            <tr>
              {COLUMNS.map((column) => (
                <th
                  key={column}
                  aria-sort={order.value !== column ? undefined : column === "Time" ? "descending" : "ascending"}
                >
                  <button type="button" class="quiet" onClick={() => set(order, column)}>
                    {column}
                  </button>
                </th>
              ))}
              <th>Result</th>
            </tr>
          </thead>
          <tbody>
            {matches.value.slice(page.value * PAGE, (page.value + 1) * PAGE).map((row) => (
              <JobRow key={row.id} workspace={workspace} row={row} />
            ))}
          </tbody>
        </table>
        {matches.value.length === 0 && (
          <p class="muted">
            {results.rows.length > 0 ? "No job matches." : "These results were too large to keep. Open the file again."}
          </p>
        )}
      </div>
    </section>
  );
}

function JobRow({ workspace, row }: { workspace: Workspace; row: Row }) {
  // The browser would do nothing for the link that is in its address bar, although the page may show other results.
  const open = (event: MouseEvent) => {
    if (!row.link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    workspace.follow(row.link);
  };
  return (
    <tr aria-current={row.link !== undefined && row.link === workspace.openedLink.value}>
      <td title={`smallscope ${row.command}`}>
        {row.link ? (
          <a href={row.link} onClick={open}>
            {row.name}
          </a>
        ) : (
          <>
            {row.name} <span class="muted">(its text is not in the file)</span>
          </>
        )}
      </td>
      <td data-tone={row.status}>{row.verdict}</td>
      <td>{duration(row.ms)}</td>
      <td class="muted">{row.message}</td>
    </tr>
  );
}

function tally(rows: Row[]) {
  const counts = new Map<string, number>();
  for (const { verdict } of rows) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function summary({ rows, total, damagedLines }: Results) {
  const jobs = rows.length < total ? `${rows.length} of ${count(total, "job")}` : count(rows.length, "job");
  return damagedLines > 0 ? `${jobs}; ${count(damagedLines, "damaged line")} left out` : jobs;
}
