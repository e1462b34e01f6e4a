import { Bug, CornerDownLeft, ShieldQuestion, Sigma, SlidersHorizontal, Workflow, Wrench } from "lucide-preact";
import { useEffect } from "preact/hooks";
import {
  defaultAlphaCheck,
  defaultAlphaGraph,
  defaultAlphaMutants,
  defaultAlphaQuery,
  defaultAlphaRepair,
  defaultAlphaRules,
  defaultAlphaRun,
} from "../generated/defaults";
import type { AlphaCheckOptions, AlphaMode, AlphaRepairOptions } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";
import { useShortcut } from "../shell/shortcuts";
import { Checkbox, NumberField, Select, TimeLimit } from "../shell/views/fields";
import { Popover } from "../shell/views/Popover";
import { runnables } from "./runButtons";

export const checkShortcut = "Mod+Enter";

const modes: Record<AlphaMode, string> = {
  nf: "As failure",
  ne: "By elimination",
  "ne-minus": "By elimination, no cases",
  "ne-simpl": "By elimination, merged",
  "ne-simpl-minus": "By elimination, merged, no cases",
  "as-written": "As failure, terms of any size",
};

const checking = (bench: Bench) => bench.verb({ engine: "alpha", verb: "check", options: defaultAlphaCheck });

const repairing = (bench: Bench) => bench.verb({ engine: "alpha", verb: "repair", options: defaultAlphaRepair });

export function Toolbar({ bench }: { bench: Bench }) {
  const check = checking(bench);
  const checkAll = () => check.start({ check: null, counterexamples: 1 });
  const hint = useShortcut(checkShortcut, checkAll);
  useRunButtons(bench);
  return (
    <div class="toolbar">
      <div class="group">
        <GoalForm bench={bench} />
        <button
          type="button"
          aria-label="Rules"
          title="Set the clauses as inference rules"
          onClick={() => bench.run({ engine: "alpha", verb: "rules", options: defaultAlphaRules })}
        >
          <Sigma /> <span class="wide-only">Rules</span>
        </button>
        <Popover icon={<Workflow />} label="Graph">
          {(close) => <GraphForm bench={bench} close={close} />}
        </Popover>
      </div>
      <div class="group">
        <button type="button" class="primary" title={`Search for counterexamples (${hint})`} onClick={checkAll}>
          <ShieldQuestion /> Check all
        </button>
        <Select
          label="Bound"
          value={check.options.bound}
          choices={[null, 2, 4, 6, 8, 10, 12, 15, 20, 30, 50]}
          describe={(bound) => String(bound ?? "As written")}
          onChange={(bound) => check.change({ bound })}
        />
        <button
          type="button"
          aria-label="Repair"
          title="Find the slip that makes a check fail"
          onClick={() => repairing(bench).start()}
        >
          <Wrench /> <span class="wide-only">Repair</span>
        </button>
        <button
          type="button"
          aria-label="Mutants"
          title="Plant small bugs, and see which the checks notice"
          onClick={() => bench.run({ engine: "alpha", verb: "mutants", options: defaultAlphaMutants })}
        >
          <Bug /> <span class="wide-only">Mutants</span>
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options" iconOnly>
          {() => <Options bench={bench} check={check} />}
        </Popover>
      </div>
    </div>
  );
}

function useRunButtons(bench: Bench) {
  const report = bench.inspection.value?.report;
  useEffect(() => {
    // While the text has errors, the buttons stay where they were.
    if (report?.type !== "alpha" || report.view !== "outline") return;
    const queries = report.queries.map(({ index, name, place }) => ({
      label: `Run query ${name}`,
      place,
      run: () => bench.run({ engine: "alpha", verb: "run", options: { ...defaultAlphaRun, query: index } }),
    }));
    const checks = report.checks.map(({ index, name, place }) => ({
      label: `Run check ${name}`,
      place,
      run: () => checking(bench).start({ check: String(index), counterexamples: 1 }),
    }));
    runnables.value = [...queries, ...checks];
  }, [bench, report]);
  // Another document must not show this one's buttons.
  useEffect(
    () => () => {
      runnables.value = [];
    },
    [bench],
  );
}

function GoalForm({ bench }: { bench: Bench }) {
  const query = bench.verb({ engine: "alpha", verb: "query", options: defaultAlphaQuery });
  const ask = (event: Event) => {
    event.preventDefault();
    query.start({ answers: 1 });
  };
  return (
    <form class="alpha-goal" onSubmit={ask}>
      <input
        aria-label="Goal"
        placeholder="?- a goal, such as X = lam(a\var(a))"
        required
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={query.options.goal}
        onInput={(event) => query.change({ goal: event.currentTarget.value })}
      />
      <button type="submit">
        <CornerDownLeft /> Ask
      </button>
    </form>
  );
}

function GraphForm({ bench, close }: { bench: Bench; close(): void }) {
  const graph = bench.verb({ engine: "alpha", verb: "graph", options: defaultAlphaGraph });
  const draw = (event: Event) => {
    event.preventDefault();
    graph.start();
    close();
  };
  const field = (label: string, option: "term" | "step") => (
    <label class="alpha-goal">
      {label}
      <input
        required
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={graph.options[option]}
        onInput={(event) => graph.change({ [option]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <form class="form" onSubmit={draw}>
      {field("Term", "term")}
      {field("Step relation", "step")}
      <Select
        label="Terms to show"
        value={graph.options.terms}
        choices={[10, 50, 200, 1000]}
        describe={String}
        onChange={(terms) => graph.change({ terms })}
      />
      <button type="submit" class="primary">
        Draw the reductions
      </button>
    </form>
  );
}

function Options({ bench, check }: { bench: Bench; check: Verb<AlphaCheckOptions> }) {
  const { mode, random, samples, seed, shrink } = check.options;
  return (
    <div class="form">
      <TimeLimit bench={bench} />
      <fieldset>
        <legend>Checks</legend>
        <Select
          label="Negation"
          value={mode}
          choices={Object.keys(modes) as AlphaMode[]}
          describe={(choice) => modes[choice]}
          onChange={(mode) => check.change({ mode })}
        />
        <Select
          label="Search"
          value={random}
          choices={[null, 1000, 10_000, 100_000]}
          describe={(tries) => (tries === null ? "Exhaustive" : `${tries.toLocaleString("en")} random tries`)}
          onChange={(random) => check.change({ random })}
        />
        {random === null && (
          <Select
            label="Sampling"
            value={samples}
            choices={[null, 0, 10_000, 100_000, 1_000_000]}
            describe={(tries) => (tries === null ? "Beyond the written bound" : `${tries.toLocaleString("en")} tries`)}
            onChange={(samples) => check.change({ samples })}
          />
        )}
        <NumberField label="Seed" value={seed} onChange={(seed) => check.change({ seed })} />
        <Checkbox label="Shrink the counterexample" value={shrink} onChange={(shrink) => check.change({ shrink })} />
      </fieldset>
      <RepairOptions repair={repairing(bench)} />
    </div>
  );
}

function RepairOptions({ repair }: { repair: Verb<AlphaRepairOptions> }) {
  return (
    <fieldset>
      <legend>Repair</legend>
      <label class="alpha-goal">
        Change only
        <input
          placeholder="Predicates, such as typeof, step"
          spellcheck={false}
          autocapitalize="off"
          autocomplete="off"
          defaultValue={repair.options.only.join(", ")}
          onChange={(event) => repair.change({ only: event.currentTarget.value.split(/[\s,]+/).filter(Boolean) })}
        />
      </label>
    </fieldset>
  );
}
