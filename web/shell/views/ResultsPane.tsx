import { useSignal } from "@preact/signals";
import { Bug, CircleSlash, GraduationCap, History, LoaderCircle, RotateCw, Square } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Bench } from "../bench";
import type { SearchProps } from "../engine";
import { count, duration } from "../format";
import { mainFile } from "../jobs";
import { scrollToTop } from "../scrolling";
import type { Result, Search } from "../search";
import { useShortcut } from "../shortcuts";
import { SHOWN_RESULT, ShownScope, useShown } from "../shown";
import type { Workspace } from "../workspace";
import { Card, originOf } from "./Card";

/** Cards are heavy, so a long list of them grows on request. */
const CARDS_AT_ONCE = 50;

export function ResultsPane({ workspace, bench }: { workspace: Workspace; bench: Bench }) {
  const search = bench.search.value;
  const pane = useRef<HTMLElement>(null);
  const scope = useMemo(() => search && { shown: search.shown, prefix: "" }, [search]);
  const opening = useRef(search);
  useEffect(() => {
    pane.current?.scrollTo({ top: 0 });
    const isTaskFirst = search === opening.current && bench.engine.Brief;
    if (!search || search.isUnasked || isTaskFirst) return;
    // On a phone the results are below the editor, and a lesson stays in sight above them.
    scrollToTop(pane.current?.parentElement?.querySelector(".lesson") ?? pane.current);
  }, [bench, search]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <section class="results" ref={pane} tabIndex={0} aria-label="Results" aria-busy={search?.running}>
      {search ? (
        <ShownScope.Provider key={search} value={scope}>
          <ChangedSince bench={bench} search={search} />
          <SearchState bench={bench} search={search} />
          <Reports bench={bench} search={search} />
        </ShownScope.Provider>
      ) : (
        <div class="guide-and-lesson">
          <bench.engine.Guide bench={bench} />
          {workspace.hasLesson(bench.engine.id) && workspace.lesson.value?.engine !== bench.engine.id && (
            <button type="button" onClick={() => workspace.startLesson(bench.engine)}>
              <GraduationCap /> Take the lesson
            </button>
          )}
        </div>
      )}
    </section>
  );
}

function ChangedSince({ bench, search }: SearchProps) {
  const changed = bench.changedSince(search.job);
  if (!changed) return null;
  return (
    <p class="changed-since">
      <History /> The {changed} {changed === "text" ? "has" : "have"} changed since this search began.
    </p>
  );
}

function Reports({ bench, search }: SearchProps) {
  const Overview = bench.engine.overview?.(search.job);
  return Overview ? <Overview bench={bench} search={search} /> : <ResultList bench={bench} search={search} />;
}

function ResultList({ bench, search }: SearchProps) {
  /** Counted from 1. */
  const selected = useShown(SHOWN_RESULT, 0);
  const most = useSignal(Math.max(CARDS_AT_ONCE, selected.peek()));
  const results = search.results.value.toSorted((a, b) => a.part - b.part);
  const showMore = () => {
    most.value += CARDS_AT_ONCE;
  };
  // A link keeps its result in view while others arrive and pictures take their sizes, until the user takes over.
  const list = useRef<HTMLDivElement>(null);
  const isLed = useRef(selected.peek() > 0);
  useEffect(() => {
    const lead = () => isLed.current && scrollToTop(list.current?.children[selected.peek() - 1]);
    const release = () => {
      isLed.current = false;
    };
    const [observer, listening] = [new ResizeObserver(lead), new AbortController()];
    if (list.current) observer.observe(list.current);
    for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, release, listening);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [selected]);
  return (
    <div class="reports" aria-live="polite" ref={list}>
      {results.slice(0, most.value).map((result, index) => {
        const select = () => {
          selected.value = index + 1;
        };
        const isSelected = selected.value === index + 1;
        return (
          <div key={result} class="result" aria-current={isSelected} onPointerDown={select} onFocusIn={select}>
            <ResultView bench={bench} shown={search.shown} result={result} place={placeOf(result, results)} />
          </div>
        );
      })}
      {results.length > most.value && (
        <button type="button" onClick={showMore}>
          Show more of {count(results.length, "result")}
        </button>
      )}
    </div>
  );
}

/** The result's part and its place in that, which do not depend on the order in which parts end. */
function placeOf(result: Result, results: Result[]) {
  return `${result.part}.${results.indexOf(result) - results.findIndex(({ part }) => part === result.part)}`;
}

interface ResultProps {
  bench: Bench;
  shown: Search["shown"];
  result: Result;
  place: string;
}

function ResultView({ bench, shown, result: { job, report }, place }: ResultProps) {
  const scope = useMemo(() => ({ shown, prefix: `${place}/` }), [shown, place]);
  return (
    <ShownScope.Provider value={scope}>
      <bench.engine.ReportView bench={bench} job={job} report={report} />
    </ShownScope.Provider>
  );
}

function SearchProgress({ bench, search }: SearchProps) {
  const parts = search.parts.value.length;
  if (parts > 1) return <progress value={search.partsDone.value} max={parts} aria-label="Parts done" />;
  return search.progress.value ? <bench.engine.ProgressView progress={search.progress.value} /> : null;
}

function SearchState({ bench, search }: SearchProps) {
  const phase = search.phase.value;
  const progress = <SearchProgress bench={bench} search={search} />;
  const subject = originOf(bench.engine.activity?.({ bench, search }) ?? search.job.verb, mainFile(search.job).name);
  const again = (
    <button type="button" onClick={() => bench.runAgain(search.job)}>
      <RotateCw /> Start again
    </button>
  );
  switch (phase.is) {
    case "running":
      return (
        <Card icon={LoaderCircle} title="Searching" tone="busy" subject={subject} aside={<Stop search={search} />}>
          {progress}
        </Card>
      );
    case "stopped":
      return (
        <Card icon={CircleSlash} title="Stopped" tone="undecided" subject={subject} aside={again}>
          <p>You stopped the search after {duration(phase.ms)}, before it was complete.</p>
          {progress}
        </Card>
      );
    case "failed":
      return (
        <Card icon={Bug} title="The search failed" tone="invalid" subject={subject} aside={again}>
          <p>{phase.cause}</p>
          <p class="muted">Your text is unharmed.</p>
        </Card>
      );
    case "done":
      return null;
  }
}

function Stop({ search }: { search: Search }) {
  const hint = useShortcut("Mod+.", () => search.stop());
  const seconds = useSignal(0);
  useEffect(() => {
    const timer = setInterval(() => {
      seconds.value = (performance.now() - search.startedAt) / 1000;
    }, 100);
    return () => clearInterval(timer);
  }, [search, seconds]);
  return (
    <>
      {seconds.value.toFixed(1)} s
      <button type="button" class="danger" title={`Stop (${hint})`} onClick={() => search.stop()}>
        <Square /> Stop
      </button>
    </>
  );
}
