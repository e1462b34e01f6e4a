import { useSignal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Job, Report, RunOptions } from "../../generated/types";
import type { Bench } from "../../shell/bench";
import { messageOf } from "../../shell/format";
import { useShown } from "../../shell/shown";
import { Prose } from "../../shell/views/Prose";

interface Props {
  bench: Bench;
  job: Job;
  /** What finds the instance on show, unless that is the job's file. */
  run?: RunOptions;
  /** For a saved instance, the file to read in place of the model that it embeds. */
  model?: string | null;
  state: number;
  /** What goes beside the field. */
  children?: ComponentChildren;
}

/** Expressions whose values follow the instance and the state on show. */
export function Evaluator({ bench, job, run, model, state, children }: Props) {
  const asked = useShown<string>("expressions", "");
  const expressions = asked.value.split("\n").filter(Boolean);
  const request = JSON.stringify({ ...job, verb: "eval", options: { run, model, state, expressions } });
  const answered = useSignal<{ request: string; values: Map<string, Report>; failure?: string } | undefined>(undefined);
  const isIdle = expressions.length === 0;
  useEffect(() => {
    if (isIdle) return;
    const stopper = new AbortController();
    const take = (reports: Report[], failure = reports.find(({ type }) => type !== "alloy-evaluation")?.message) => {
      const values = reports.flatMap((value) =>
        value.type === "alloy-evaluation" ? [[value.expression, value] as const] : [],
      );
      if (!stopper.signal.aborted) answered.value = { request, values: new Map(values), failure };
    };
    bench.ask(JSON.parse(request), stopper.signal).then(take, (error) => take([], messageOf(error)));
    return () => stopper.abort();
  }, [bench, request, isIdle, answered]);

  const keep = (kept: string[]) => {
    asked.value = [...new Set(kept)].join("\n");
  };
  const add = ({ key, isComposing, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (key !== "Enter" || isComposing) return;
    keep([...expressions, currentTarget.value.trim()].filter(Boolean));
    currentTarget.value = "";
  };
  return (
    <div class="evaluator">
      {!isIdle && (
        <ul aria-label="Values" aria-busy={answered.value?.request !== request}>
          {expressions.map((expression) => (
            <li key={expression}>
              <code>{expression}</code>
              <Value report={answered.value?.values.get(expression)} failure={answered.value?.failure} />
              <button
                type="button"
                class="quiet icon"
                aria-label={`Remove ${expression}`}
                onClick={() => keep(expressions.filter((other) => other !== expression))}
              >
                <X />
              </button>
            </li>
          ))}
        </ul>
      )}
      <div class="row">
        <input
          aria-label="Expression to evaluate"
          placeholder="Evaluate an expression or a formula here"
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          onKeyDown={add}
        />
        {children}
      </div>
    </div>
  );
}

function Value({ report, failure }: { report?: Report; failure?: string }) {
  if (report?.verdict === "ok") {
    return (
      <samp>
        {report.message}
        {report.notes.length > 0 && <small class="muted"> {report.notes.join(" ")}</small>}
      </samp>
    );
  }
  const fault = report ? [report.message, report.diagnostics[0]?.help].filter(Boolean).join(" — ") : failure;
  return <span class={fault ? "bad" : "muted"}>{fault ? <Prose text={fault} /> : "…"}</span>;
}
