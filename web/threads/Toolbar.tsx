import { Play, SlidersHorizontal, Wrench } from "lucide-preact";
import { defaultThreadsRepair, defaultThreadsVerify } from "../generated/defaults";
import type { Property, ThreadsMode, ThreadsRepairOptions, ThreadsVerifyOptions } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";
import { useShortcut } from "../shell/shortcuts";
import { Checkbox, Select, TimeLimit } from "../shell/views/fields";
import { Popover } from "../shell/views/Popover";

export const shortcuts = { verify: "Mod+Enter", repair: "Mod+Shift+Enter" } as const;

export const modeNames: Record<ThreadsMode, string> = {
  mixed: "Learn from passing runs",
  badOnly: "Failing runs only",
  combined: "Compare those two",
  semaphore: "Signals and waits",
};

const propertyNames: Record<Property, string> = {
  assertion: "failing assertions",
  deadlock: "deadlocks",
  race: "data races",
};

interface Verbs {
  bench: Bench;
  verify: Verb<ThreadsVerifyOptions>;
  repair: Verb<ThreadsRepairOptions>;
}

/** How the program runs. The two verbs share it, so it is taken from whichever was set up last. */
function semanticsOf({ bench, verify, repair }: Verbs) {
  const { options } = bench.task.value.verb === "repair" ? repair : verify;
  const { fine, stuck, include, define, args } = options;
  return { fine, stuck, include, define, args, with: options.with };
}

export function Toolbar({ bench }: { bench: Bench }) {
  const verify = bench.verb({ engine: "threads", verb: "verify", options: defaultThreadsVerify });
  const repair = bench.verb({ engine: "threads", verb: "repair", options: defaultThreadsRepair });
  const semantics = semanticsOf({ bench, verify, repair });
  const [startVerify, startRepair] = [() => verify.start(semantics), () => repair.start(semantics)];
  const verifyHint = useShortcut(shortcuts.verify, startVerify);
  const repairHint = useShortcut(shortcuts.repair, startRepair);
  return (
    <div class="toolbar">
      <div class="group">
        <button type="button" title={`Try every schedule (${verifyHint})`} onClick={startVerify}>
          <Play /> Verify
        </button>
      </div>
      <div class="group">
        <button type="button" class="primary" title={`Search for a repair (${repairHint})`} onClick={startRepair}>
          <Wrench /> Repair
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options">
          {() => <Options bench={bench} verify={verify} repair={repair} />}
        </Popover>
      </div>
    </div>
  );
}

function Options(verbs: Verbs) {
  const { bench, verify, repair } = verbs;
  const semantics = semanticsOf(verbs);
  const current = bench.task.value.verb === "repair" ? repair : verify;
  const report = bench.soundInspection.value?.report;
  const usesPthreads = report?.type === "threads" && report.view === "outline" && report.uses_pthreads;
  const choice = (on: string, off: string) => ({
    choices: [null, true, false],
    describe: (value: boolean | null) => (value === null ? `Automatic: ${usesPthreads ? on : off}` : value ? on : off),
  });
  return (
    <div class="form">
      <TimeLimit bench={bench} />
      <label class="field">
        <span>Arguments of main</span>
        <input
          type="text"
          placeholder="any"
          value={semantics.args ?? ""}
          onInput={({ currentTarget }) => current.change({ args: currentTarget.value || null })}
        />
      </label>
      <Select
        label="One step is"
        value={semantics.fine}
        {...choice("an access", "a statement")}
        onChange={(fine) => current.change({ fine })}
      />
      <Select
        label="A stuck thread is"
        value={semantics.stuck}
        {...choice("a deadlock", "a warning")}
        onChange={(stuck) => current.change({ stuck })}
      />
      <Select
        label="Verify looks for"
        value={verify.options.property}
        choices={[null, ...(Object.keys(propertyNames) as Property[])]}
        describe={(property) => (property ? propertyNames[property] : "every kind of fault")}
        onChange={(property) => verify.change({ ...semantics, property })}
      />
      <fieldset>
        <legend>Repair</legend>
        <Select
          label="Mode"
          value={repair.options.mode}
          choices={Object.keys(modeNames) as ThreadsMode[]}
          describe={(mode) => modeNames[mode]}
          onChange={(mode) => repair.change({ ...semantics, mode })}
        />
        <Checkbox
          label="A section costs no more than a move"
          value={repair.options.eager_atomic}
          onChange={(on) => repair.change({ ...semantics, eager_atomic: on })}
        />
      </fieldset>
    </div>
  );
}
