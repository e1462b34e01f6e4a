// Keeps the plot of a running experiment up to date. A worker draws it, so the page stays responsive.

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { File, Job, TracesPlot } from "../generated/types";
import type { SearchProps } from "../shell/engine";
import { messageOf } from "../shell/format";
import type { Result } from "../shell/search";
import { detailsOf, isTable } from "./tasks";

/** Drawing competes with the experiment for the cores. */
const PAUSE_MS = 250;

export interface Drawn extends TracesPlot {
  /** The experiment's own tables, one for each method. */
  tables: File[];
  /** The job that drew it. */
  job: Job & { engine: "traces"; verb: "plot" };
  /** How many results it shows. */
  results: number;
}

/** Each part's tables have the same names and the same first line. */
function joinedTables(results: Result[]) {
  const parts = results.toSorted((a, b) => a.part - b.part).map(({ report }) => detailsOf(report, "experiment"));
  const pieces = Map.groupBy(
    parts.flatMap((part) => part?.tables ?? []),
    ({ name }) => name,
  );
  const rows = ({ text }: File, index: number) => (index === 0 ? text : text.slice(text.indexOf("\n") + 1));
  return [...pieces].map(([name, files]) => ({ name, text: files.map(rows).join("") }));
}

/** The plot tells tables apart by name, and one that was saved from an earlier experiment may have a new one's. */
function apartFrom(own: File[], saved: File) {
  const stem = (name: string) => name.replace(/^.*\/|\.[^./]*$/g, "");
  const isTaken = own.some(({ name }) => stem(name) === stem(saved.name));
  return isTaken ? { ...saved, name: saved.name.replace(/(\.[^./]*)?$/, " (saved)$1") } : saved;
}

export function useLivePlot({ bench, search }: SearchProps) {
  const drawn = useSignal<Drawn | undefined>(undefined);
  useEffect(() => {
    let state: "idle" | "drawing" | "closed" = "idle";
    let shown = 0;
    const draw = async () => {
      const results = search.results.peek();
      const tables = joinedTables(results);
      shown = results.length;
      if (tables.length === 0) return;
      const files = [...tables, ...search.job.files.filter(isTable).map((saved) => apartFrom(tables, saved))];
      const job = { ...search.job, engine: "traces", verb: "plot", options: { pick: null }, files } as const;
      const [report] = await bench.ask(job);
      const plot = detailsOf(report, "plot");
      if (!plot) throw new Error(`${report?.file}: ${report?.message}`);
      drawn.value = { svg: plot.svg, statistics: plot.statistics, tables, job, results: shown };
      if (search.running) await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    };
    const catchUp = async () => {
      if (state !== "idle") return;
      state = "drawing";
      while (state === "drawing" && shown < search.results.peek().length) await draw();
      if (state === "drawing") state = "idle";
    };
    const unsubscribe = search.results.subscribe(() => void catchUp().catch((error) => bench.notify(messageOf(error))));
    return () => {
      state = "closed";
      unsubscribe();
    };
  }, [bench, search, drawn]);
  return drawn.value;
}
