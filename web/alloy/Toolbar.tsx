import { Crosshair, Dna, Highlighter, Network, Play, SlidersHorizontal, Wrench } from "lucide-preact";
import { defaultAlloyMetamodel, defaultAlloyMutants } from "../generated/defaults";
import type { RepairOptions, RunOptions, Strategy } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";
import { useShortcut } from "../shell/shortcuts";
import { Checkbox, Select, TimeLimit } from "../shell/views/fields";
import { Popover } from "../shell/views/Popover";
import { useChoice } from "./choice";
import { hintsFirst } from "./Hints";
import { isInstanceFile, SavedToolbar } from "./Saved";
import { preventOverflow, repairVerb, runVerb } from "./verbs";

export const shortcuts = { mark: "Mod+E", locate: "Mod+Shift+L", run: "Mod+Enter", repair: "Mod+Shift+Enter" } as const;

export function Toolbar({ bench }: { bench: Bench }) {
  const isSaved = isInstanceFile(bench.files.editors.value[0]?.name);
  return isSaved ? <SavedToolbar bench={bench} shortcut={shortcuts.run} /> : <ModelToolbar bench={bench} />;
}

function ModelToolbar({ bench }: { bench: Bench }) {
  const run = runVerb(bench);
  const repair = repairVerb(bench);
  const showMetamodel = () => bench.run({ engine: "alloy", verb: "metamodel", options: defaultAlloyMetamodel });
  return (
    <div class="toolbar">
      <div class="group">
        <MarkButton bench={bench} />
        <RunControls bench={bench} />
      </div>
      <div class="group">
        <RepairControls repair={repair} />
        <DiagnosisButtons bench={bench} options={repair.options} />
        <button type="button" class="icon" aria-label="Metamodel" title="Draw the metamodel" onClick={showMetamodel}>
          <Network />
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options">
          {() => <Options bench={bench} run={run} repair={repair} />}
        </Popover>
      </div>
    </div>
  );
}

function MarkButton({ bench }: { bench: Bench }) {
  const toggle = () => {
    if (bench.editor !== bench.files.editors.value[0]) {
      return bench.notify("Mark works in the main file. Here, type {#m#() e} around an expression e.");
    }
    bench.edit({ engine: "alloy", verb: "mark", options: bench.editor.selection() });
    bench.editor.focus();
  };
  const hint = useShortcut(shortcuts.mark, toggle);
  return (
    <button type="button" class="mark" title={`Mark the selection as suspect, or unmark it (${hint})`} onClick={toggle}>
      <Highlighter /> {bench.editor.onShading.value ? "Unmark" : "Mark"}
    </button>
  );
}

function RunControls({ bench }: { bench: Bench }) {
  const { commands, chosen, choose, start } = useChoice(bench);
  const hint = useShortcut(shortcuts.run, start);
  return (
    <div class="joined">
      <select aria-label="Command" value={chosen?.index ?? ""} onChange={(event) => choose(event.currentTarget.value)}>
        <option value="">All commands</option>
        {commands.map(({ index, kind, label }) => (
          <option key={index} value={index}>{`${kind} ${label}`}</option>
        ))}
      </select>
      <button type="button" title={`Look for an instance or a counterexample (${hint})`} onClick={start}>
        <Play /> {chosen?.kind === "check" ? "Check" : "Run"}
      </button>
    </div>
  );
}

function RepairControls({ repair }: { repair: Verb<RepairOptions> }) {
  const hint = useShortcut(shortcuts.repair, () => repair.start());
  return (
    <>
      <button type="button" class="primary" title={`Search for a repair (${hint})`} onClick={() => repair.start()}>
        <Wrench /> Repair
      </button>
      <Select
        label="Depth"
        value={repair.options.depth}
        choices={[null, 1, 2, 3, 4, 5]}
        describe={(depth) => String(depth ?? "Default")}
        onChange={(depth) => repair.change({ depth })}
      />
    </>
  );
}

function DiagnosisButtons({ bench, options }: { bench: Bench; options: RepairOptions }) {
  const locate = () => bench.run({ engine: "alloy", verb: "locate", options });
  const { oracle } = options;
  const no_overflow = options.no_overflow ?? options.strategy === "beafix";
  const mutate = () =>
    bench.run({ engine: "alloy", verb: "mutants", options: { ...defaultAlloyMutants, oracle, no_overflow } });
  const hint = useShortcut(shortcuts.locate, locate);
  return (
    <>
      <button type="button" aria-label="Locate" title={`Rank the suspect expressions (${hint})`} onClick={locate}>
        <Crosshair /> <span class="wide-only">Locate</span>
      </button>
      <button type="button" aria-label="Mutants" title="See which changes the commands would miss" onClick={mutate}>
        <Dna /> <span class="wide-only">Mutants</span>
      </button>
    </>
  );
}

function Options({ bench, run, repair }: { bench: Bench; run: Verb<RunOptions>; repair: Verb<RepairOptions> }) {
  return (
    <div class="form">
      <TimeLimit bench={bench} />
      <Checkbox
        label="Prevent integer overflow"
        value={run.options.no_overflow}
        onChange={(on) => preventOverflow(bench, on)}
      />
      <fieldset>
        <legend>Run and check</legend>
        <Select
          label="Instances to show"
          value={run.options.instances}
          choices={[1, 5, 20]}
          onChange={(instances) => run.change({ instances })}
        />
        <Checkbox
          label="Find conflicts, and warn of overflow"
          value={run.options.explain}
          onChange={(explain) => run.change({ explain })}
        />
        <Checkbox label="Count all instances" value={run.options.count} onChange={(count) => run.change({ count })} />
      </fieldset>
      <fieldset>
        <legend>Repair</legend>
        <Select<Strategy>
          label="Strategy"
          value={repair.options.strategy}
          choices={["best", "beafix"]}
          describe={(strategy) => (strategy === "best" ? "Best" : "BeAFix's mutations")}
          onChange={(strategy) => repair.change({ strategy, no_overflow: strategy === "beafix" })}
        />
        <Checkbox
          label="Give hints before the repair"
          value={hintsFirst.chosen.value === "On"}
          onChange={(on) => hintsFirst.choose(on ? "On" : "Off")}
        />
        <label class="field" title="Paragraphs that a repair may neither change, call nor read">
          <span>Oracle paragraphs</span>
          <input
            placeholder="name, name"
            spellcheck={false}
            defaultValue={repair.options.oracle.join(", ")}
            onInput={(event) => repair.change({ oracle: event.currentTarget.value.split(/[\s,]+/).filter(Boolean) })}
          />
        </label>
      </fieldset>
    </div>
  );
}
