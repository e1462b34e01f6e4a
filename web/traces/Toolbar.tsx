import { ChartScatter, Play, SlidersHorizontal } from "lucide-preact";
import type {
  TracesAnalyzeOptions,
  TracesCuts,
  TracesExperimentOptions,
  TracesLogOptions,
  TracesRuns,
} from "../generated/types";
import type { Bench, Verb } from "../shell/bench";
import { useShortcut } from "../shell/shortcuts";
import { Checkbox, NumberField, Select, TimeLimit } from "../shell/views/fields";
import { Popover } from "../shell/views/Popover";
import { analysis, coveringAll, EXACT, experiment, filesWith } from "./tasks";

export const shortcuts = { analyse: "Mod+Enter", experiment: "Mod+Shift+Enter" } as const;

export function Toolbar({ bench }: { bench: Bench }) {
  const files = bench.files.all.value;
  const analyse = bench.verb(analysis());
  const trial = bench.verb(experiment(files));
  const analyseAll = () => analyse.start({ inputs: coveringAll(analyse.options.inputs, files) });
  const analyseHint = useShortcut(shortcuts.analyse, analyseAll);
  const trialHint = useShortcut(shortcuts.experiment, () => trial.start());
  const methods = filesWith("@analyze_option", files);
  return (
    <div class="toolbar">
      <div class="group">
        <button
          type="button"
          class="primary"
          title={`Check every multi-trace against the model (${analyseHint})`}
          onClick={analyseAll}
        >
          <Play /> Analyse
        </button>
        {(methods.length > 0 || analyse.options.config !== null) && (
          <Select
            label="Method"
            value={analyse.options.config}
            choices={[null, ...methods]}
            describe={(config) => config ?? "Exact"}
            onChange={(config) => analyse.change({ config })}
          />
        )}
      </div>
      <div class="group">
        <button type="button" title={`Generate, analyse and plot (${trialHint})`} onClick={() => trial.start()}>
          <ChartScatter /> Experiment
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options">
          {() => (
            <div class="form">
              <TimeLimit bench={bench} />
              <LogOptions {...analyse} />
              <ExperimentOptions trial={trial} methods={methods} configs={filesWith("@explore_option", files)} />
            </div>
          )}
        </Popover>
      </div>
    </div>
  );
}

/** For Analyse. A mapping can set the same, and then the verdicts beside the diagram follow them too. */
function LogOptions({ options: { whole, logs, inputs }, change }: Verb<TracesAnalyzeOptions>) {
  const changeColumns = ({ currentTarget: field }: { currentTarget: HTMLInputElement }) => {
    const [lifeline, direction, message, ...rest] = field.value.split(",").map((name) => name.trim());
    const isWhole = lifeline && direction && message && rest.length === 0;
    field.setCustomValidity(isWhole || field.value === "" ? "" : "Give three names, with commas between them.");
    if (field.reportValidity())
      change({ inputs: { ...inputs, columns: isWhole ? [lifeline, direction, message] : null } });
  };
  const changeLogs = (changes: Partial<TracesLogOptions>) => change({ logs: { ...logs, ...changes } });
  return (
    <fieldset>
      <legend>Analyse</legend>
      <Checkbox label="Nothing was cut off" value={whole} onChange={(whole) => change({ whole })} />
      <Checkbox
        label="Skip unknown lines"
        value={logs.ignore_unknown}
        onChange={(ignore_unknown) => changeLogs({ ignore_unknown })}
      />
      <Checkbox
        label="A clock for each lifeline"
        value={logs.clock === "lifeline"}
        onChange={(isOwn) => changeLogs({ clock: isOwn ? "lifeline" : null })}
      />
      <label class="field">
        <span>Sessions by field</span>
        <input value={logs.by ?? ""} onInput={({ currentTarget }) => changeLogs({ by: currentTarget.value || null })} />
      </label>
      <label class="field" title="The names in a log's header, as for --columns">
        <span>Columns</span>
        <input
          placeholder="lifeline,direction,message"
          defaultValue={inputs.columns?.join(",")}
          onChange={changeColumns}
        />
      </label>
    </fieldset>
  );
}

interface ExperimentProps {
  trial: Verb<TracesExperimentOptions>;
  /** The files with options for analysing, and for exploring. */
  methods: string[];
  configs: string[];
}

function ExperimentOptions({ trial: { options, change }, methods, configs }: ExperimentProps) {
  const { runs, cuts } = options;
  const changeRuns = (changes: Partial<TracesRuns>) => change({ runs: { ...runs, ...changes } });
  const changeCuts = (changes: Partial<TracesCuts>) => change({ cuts: { ...cuts, ...changes } });
  const allOrSome = (count: number | null) => (count === null ? "All" : `${count} at random`);
  return (
    <fieldset>
      <legend>Experiment</legend>
      <Select
        label="Explore as in"
        value={runs.config}
        choices={[null, ...configs]}
        describe={(config) => config ?? "No file"}
        onChange={(config) => changeRuns({ config })}
      />
      <Select
        label="Loop instances"
        value={runs.loops}
        choices={[null, 1, 2, 3, 4, 5, 10, 30, 100]}
        describe={(loops) => String(loops ?? "Default")}
        onChange={(loops) => changeRuns({ loops })}
      />
      <Select
        label="Runs"
        value={runs.random}
        choices={[null, 10, 100, 1000]}
        describe={allOrSome}
        onChange={(random) => changeRuns({ random })}
      />
      <Select
        label="Slices of each"
        value={cuts.random}
        choices={[null, 3, 10, 30, 100]}
        describe={allOrSome}
        onChange={(random) => changeCuts({ random })}
      />
      <Checkbox label="Wide slices only" value={cuts.wide} onChange={(wide) => changeCuts({ wide })} />
      <Checkbox label="Mutants" value={options.mutants} onChange={(mutants) => change({ mutants })} />
      <Select
        label="Analyse with"
        value={options.methods[0] ?? EXACT}
        choices={[EXACT, ...methods]}
        onChange={(method) => change({ methods: [method, ...options.methods.slice(1)] })}
      />
      <Select
        label="Compare with"
        value={options.methods[1] ?? null}
        choices={[null, EXACT, ...methods]}
        describe={(method) => method ?? "Nothing"}
        onChange={(method) => change({ methods: [options.methods[0] ?? EXACT, ...(method ? [method] : [])] })}
      />
      <Select
        label="Timings of each"
        value={options.tries}
        choices={[1, 3, 5]}
        onChange={(tries) => change({ tries })}
      />
      <NumberField label="Seed" value={options.seed} onChange={(seed) => change({ seed })} />
    </fieldset>
  );
}
