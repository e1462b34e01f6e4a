// The toolbar's verbs. They share one treatment of overflow: that of the task last run or set up.

import { defaultAlloyRepair, defaultAlloyRun } from "../generated/defaults";
import type { RunOptions } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";

export const runDefaults: RunOptions = { ...defaultAlloyRun, explain: true };

export function runVerb(bench: Bench) {
  return sharingOverflow(bench, bench.verb({ engine: "alloy", verb: "run", options: runDefaults }));
}

export function repairVerb(bench: Bench) {
  return sharingOverflow(bench, bench.verb({ engine: "alloy", verb: "repair", options: defaultAlloyRepair }));
}

/** Each verb keeps it, so that searching again goes by it too. The verb that a link starts stays the same. */
export function preventOverflow(bench: Bench, no_overflow: boolean) {
  const verbs = [repairVerb(bench), runVerb(bench)];
  for (const verb of bench.task.value.verb === "run" ? verbs : verbs.reverse()) verb.change({ no_overflow });
}

function isOverflowPrevented({ task: { value: task } }: Bench) {
  const { no_overflow, strategy } = ("options" in task ? task.options : {}) as Record<string, unknown>;
  // As the engine reads a stored job that leaves the option out.
  return Boolean(no_overflow ?? (strategy === "beafix" || task.verb === "mutants"));
}

function sharingOverflow<Options extends { no_overflow: boolean }>(bench: Bench, verb: Verb<Options>): Verb<Options> {
  const shared = () => ({ no_overflow: isOverflowPrevented(bench) }) as Partial<Options>;
  return {
    options: { ...verb.options, ...shared() },
    change: (changes) => verb.change({ ...shared(), ...changes }),
    start: (changes) => verb.start({ ...shared(), ...changes }),
  };
}
