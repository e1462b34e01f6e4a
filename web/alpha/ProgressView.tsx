import type { Progress } from "../generated/types";
import { roughly } from "../shell/format";
import { Figure } from "../shell/views/Figure";

export function ProgressView({ progress }: { progress: Progress }) {
  if (progress.type !== "alpha") return null;
  if (progress.view === "changes") {
    return (
      <dl class="figures">
        <Figure name="Changes tried" value={`${roughly(progress.done)} of ${roughly(progress.total)}`} />
      </dl>
    );
  }
  const { name, depth, bound, cases } = progress;
  return (
    <>
      <p>
        Checking <code>{name}</code>
        {depth !== null && depth > 1 && `, which is searched completely up to depth ${depth - 1}`}
      </p>
      <dl class="figures">
        <Figure name="Depth" value={depth === null ? "Sampling" : `${depth} of ${bound}`} />
        <Figure name={depth === null ? "Sampled cases" : "Cases at this depth"} value={roughly(cases)} />
      </dl>
    </>
  );
}
