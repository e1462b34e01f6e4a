import { Download, Grid3x3, Play, SlidersHorizontal } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { defaultGoCheck, defaultGoSynth } from "../generated/defaults";
import type { GoCheckOptions, Property } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";
import { sameFiles } from "../shell/jobs";
import { useShortcut } from "../shell/shortcuts";
import { Checkbox, NumberField, Select, TimeLimit } from "../shell/views/fields";
import { Popover } from "../shell/views/Popover";
import { downloadSuite, isSuite } from "./suite";

export const RUN_SHORTCUT = "Mod+Enter";

const SOUGHT: Record<Property, string> = {
  assertion: "panics and failing tests",
  deadlock: "deadlocks and leaks",
  race: "data races",
};

export function Toolbar({ bench }: { bench: Bench }) {
  return isSuite(bench.files.all.value) ? <SuiteToolbar bench={bench} /> : <ProgramToolbar bench={bench} />;
}

function ProgramToolbar({ bench }: { bench: Bench }) {
  const check = bench.verb({ engine: "go", verb: "check", options: defaultGoCheck });
  const hint = useShortcut(RUN_SHORTCUT, () => check.start());
  return (
    <div class="toolbar">
      <div class="group" />
      <div class="group">
        <button type="button" class="primary" title={`Try every schedule (${hint})`} onClick={() => check.start()}>
          <Play /> Check
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options">
          {() => <Options bench={bench} check={check} />}
        </Popover>
      </div>
    </div>
  );
}

function Options({ bench, check: { options, change } }: { bench: Bench; check: Verb<GoCheckOptions> }) {
  return (
    <div class="form">
      <TimeLimit bench={bench} />
      <Select<Property | null>
        label="Look for"
        value={options.property}
        choices={[null, "assertion", "deadlock", "race"]}
        describe={(property) => (property ? SOUGHT[property] : "every kind of bug")}
        onChange={(property) => change({ property })}
      />
      <TextField label="Tests that match" value={options.run ?? ""} onChange={(run) => change({ run: run || null })} />
      <TextField
        label="Functions that may stay"
        value={options.background.join(", ")}
        onChange={(names) => change({ background: names.split(/[\s,]+/).filter(Boolean) })}
      />
      <NumberField
        label="Longest delay, in ms"
        value={options.max_delay}
        onChange={(max_delay) => change({ max_delay })}
      />
      <NumberField
        label="Greatest len(os.Args)"
        value={options.max_args}
        min={1}
        max={1000}
        onChange={(max_args) => change({ max_args })}
      />
      <NumberField
        label="Most states"
        value={options.max_states}
        min={1}
        onChange={(max_states) => change({ max_states })}
      />
      <Checkbox
        label="Loop variables as before Go 1.22"
        value={options.shared_loop_variables}
        onChange={(shared_loop_variables) => change({ shared_loop_variables })}
      />
    </div>
  );
}

function TextField({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <label class="field">
      <span>{label}</span>
      <input type="text" spellcheck={false} value={value} onChange={(event) => onChange(event.currentTarget.value)} />
    </label>
  );
}

function SuiteToolbar({ bench }: { bench: Bench }) {
  const synth = bench.verb({ engine: "go", verb: "synth", options: defaultGoSynth });
  const hint = useShortcut(RUN_SHORTCUT, () => synth.start());
  useLiveMatrix(bench);
  return (
    <div class="toolbar">
      <div class="group">
        <button type="button" title="Download every program as a zip" onClick={() => downloadSuite(bench)}>
          <Download /> Download suite
        </button>
      </div>
      <div class="group">
        <button type="button" class="primary" title={`Check every program (${hint})`} onClick={() => synth.start()}>
          <Grid3x3 /> Check all
        </button>
        <Popover icon={<SlidersHorizontal />} label="Options">
          {() => (
            <div class="form">
              <TimeLimit bench={bench} />
            </div>
          )}
        </Popover>
      </div>
    </div>
  );
}

/** Fills the matrix again after each edit that leaves the files sound. */
function useLiveMatrix(bench: Bench) {
  const inspection = bench.soundInspection.value;
  useEffect(() => {
    const shown = bench.search.peek()?.job;
    if (!inspection || (shown && sameFiles(shown.files, inspection.job.files))) return;
    bench.run({ engine: "go", verb: "synth", options: defaultGoSynth }, { isUnasked: true });
  }, [bench, inspection]);
}
