import { useSignal } from "@preact/signals";
import { ChevronLeft, ChevronRight, Download, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { File, Job, Report, Task } from "../generated/types";
import { download } from "../shell/download";
import type { ReportProps } from "../shell/engine";
import { messageOf } from "../shell/format";
import { taskOf } from "../shell/jobs";
import { useShown } from "../shell/shown";

/** Far more than anyone pages through by hand. */
const MOST_ITEMS = 1000;

/** A report on one query or check. `more` is whether it may have more to give. */
type Source = Report & { index: number; more: boolean; saved: File | null };

interface PagerProps<R extends Source, T> extends ReportProps<R> {
  noun: string;
  itemsOf(report: R): T[];
  children(item: T): ComponentChildren;
}

/** The task that gives `wanted` results for one query or check of a job. */
function taskFor(job: Job, index: number, wanted: number): Task {
  if (job.engine !== "alpha") return taskOf(job);
  const { engine, verb, options } = job;
  if (verb === "check") return { engine, verb, options: { ...options, check: String(index), counterexamples: wanted } };
  if (verb === "run") return { engine, verb, options: { ...options, query: index, answers: wanted } };
  return verb === "query" ? { engine, verb, options: { ...options, answers: wanted } } : taskOf(job);
}

/** Shows one result at a time, at first the last. Past that, Next searches for one more, aside from the other cards. */
export function Pager<R extends Source, T>({ bench, job, report, noun, itemsOf, children }: PagerProps<R, T>) {
  const latest = useSignal(report);
  const remark = useSignal("");
  const isExhausted = useSignal(false);
  const items = itemsOf(latest.value);
  const { more, saved } = latest.value;
  /** It is past the last item while that is sought, as it is when a link to a later one opens. */
  const shown = useShown("item", itemsOf(report).length - 1, (index) => index < MOST_ITEMS);
  const wanted = items.length > 0 && shown.value >= items.length ? shown.value + 1 : undefined;
  useEffect(() => {
    if (wanted === undefined) return;
    const stopper = new AbortController();
    const seek = async () => {
      const [found] = await bench.ask({ ...job, ...taskFor(job, report.index, wanted) }, stopper.signal);
      if (found?.verdict !== report.verdict) throw new Error(found?.message);
      latest.value = found as R;
      if (itemsOf(latest.value).length >= wanted) return;
      isExhausted.value = true;
      throw new Error(`No further ${noun} was found.`);
    };
    remark.value = "";
    seek().catch((error) => {
      if (stopper.signal.aborted) return;
      remark.value = messageOf(error);
      shown.value = itemsOf(latest.value).length - 1;
    });
    return () => stopper.abort();
  }, [wanted]);

  const index = Math.min(shown.value, items.length - 1);
  const item = items[index];
  if (item === undefined) return null;
  const hasNext = index < items.length - 1 || (more && !isExhausted.value);
  const turn = (step: number) => {
    remark.value = "";
    shown.value = index + step;
  };
  return (
    <>
      {children(item)}
      {(report.more || items.length > 1 || saved) && (
        <div class="row">
          {saved && (
            <button type="button" onClick={() => download(saved.name, saved.text)}>
              <Download /> {saved.name}
            </button>
          )}
          <output class="muted">{remark.value}</output>
          <div class="pager">
            {items.length > 1 && (
              <>
                <button
                  type="button"
                  class="quiet icon"
                  aria-label={`Previous ${noun}`}
                  disabled={index === 0}
                  onClick={() => turn(-1)}
                >
                  <ChevronLeft />
                </button>
                {index + 1} of {items.length}
              </>
            )}
            {wanted === undefined ? (
              <button type="button" disabled={!hasNext} onClick={() => turn(1)}>
                Next {noun} <ChevronRight />
              </button>
            ) : (
              <button type="button" class="danger" onClick={() => turn(0)}>
                <Square /> Stop looking
              </button>
            )}
          </div>
        </div>
      )}
    </>
  );
}
