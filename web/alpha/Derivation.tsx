import { Check, X } from "lucide-preact";
import type { AlphaPlace, AlphaStep } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { Inference, Wide } from "./Inference";

export type Context = Omit<ReportProps, "report">;

interface Tree {
  step: AlphaStep;
  premises: Tree[];
}

/** Deeper steps line up with those at this depth, where there is still room to read them. */
const DEEPEST = 24;

function treesOf(steps: AlphaStep[]) {
  const roots: Tree[] = [];
  const open = [roots];
  for (const step of steps) {
    const tree: Tree = { step, premises: [] };
    open.length = Math.min(open.length, step.depth + 1, DEEPEST);
    open.at(-1)?.push(tree);
    open.push(tree.premises);
  }
  return roots;
}

interface DerivationProps extends Context {
  title: string;
  steps: AlphaStep[];
  /** As a proof tree, and not as a list. */
  asTree: boolean;
}

export function Derivation({ title, steps, asTree, ...context }: DerivationProps) {
  if (steps.length === 0) return null;
  const trees = treesOf(steps);
  return (
    <section class="alpha-derivation" aria-label={title}>
      <h3>{title}</h3>
      {asTree ? (
        <Wide label={`Proof tree: ${title}`}>
          <div class="alpha-rules">
            <Proofs {...context} trees={trees} />
          </div>
        </Wide>
      ) : (
        <Steps {...context} trees={trees} />
      )}
    </section>
  );
}

function Proofs({ trees, ...context }: Context & { trees: Tree[] }) {
  return trees.map(({ step, premises }) => {
    const goal = (
      <code key={step} class={step.holds ? undefined : "bad"}>
        {!step.holds && "✗ "}
        {step.goal}
        {step.remark && <span class="muted"> {step.remark}</span>}
      </code>
    );
    if (!step.clause && premises.length === 0) return goal;
    return (
      <Inference key={step} conclusion={goal} label={step.clause && <ClauseLink {...context} clause={step.clause} />}>
        <Proofs {...context} trees={premises} />
      </Inference>
    );
  });
}

interface ClausesProps extends Context {
  label: string;
  /** Each shows its clause's own text unless it has another. */
  rows: { clause: AlphaPlace; text?: string; remark?: string }[];
}

export function Clauses({ label, rows, ...context }: ClausesProps) {
  return (
    <ul class="alpha-steps" aria-label={label}>
      {rows.map((row) => (
        <li key={row}>
          <div>
            <code>{row.text ?? row.clause.text}</code>
            {row.remark && <span class="muted">{row.remark}</span>}
            <ClauseLink {...context} clause={row.clause} />
          </div>
        </li>
      ))}
    </ul>
  );
}

function Steps({ trees, ...context }: Context & { trees: Tree[] }) {
  return (
    <ul class="alpha-steps">
      {trees.map(({ step, premises }) => (
        <li key={step}>
          <div>
            {step.holds ? (
              <Check class="good" role="img" aria-label="Holds" />
            ) : (
              <X class="bad" role="img" aria-label="Fails" />
            )}
            <code>{step.goal}</code>
            {step.remark && <span class="muted">{step.remark}</span>}
            {step.clause && <ClauseLink {...context} clause={step.clause} />}
          </div>
          {premises.length > 0 && <Steps {...context} trees={premises} />}
        </li>
      ))}
    </ul>
  );
}

export function ClauseLink({ bench, job, clause }: Context & { clause: AlphaPlace }) {
  const isOwn = job.files.some(({ name }) => name === clause.file);
  return (
    <button
      type="button"
      class="quiet"
      title={clause.text}
      disabled={!isOwn || !bench.shows(job)}
      onClick={() => bench.reveal(clause)}
    >
      {clause.file === job.files[0]?.name ? "line " : `${clause.file}:`}
      {clause.line}
    </button>
  );
}
