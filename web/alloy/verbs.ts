// The toolbar's verbs. They share one treatment of overflow: that of the task last run or set up.

import { defaultAlloyRepair, defaultAlloyRun } from "../generated/defaults";
import type { RepairOptions, RunOptions, Task } from "../generated/types";
import type { Bench, Verb } from "../shell/bench";

type Searching = Extract<Task, { engine: "alloy"; verb: "run" | "repair" }>;

export const runDefaults: RunOptions = { ...defaultAlloyRun, explain: true };

export function runVerb(bench: Bench) {
  return sharingOverflow(bench, { engine: "alloy", verb: "run", options: runDefaults });
}

export function repairVerb(bench: Bench): Verb<RepairOptions> {
  const verb = sharingOverflow(bench, { engine: "alloy", verb: "repair", options: defaultAlloyRepair });
  // Answers were given about the text as it was, so a new search begins without them.
  return { ...verb, start: (changes) => verb.start({ examples: [], ...changes }) };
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

function sharingOverflow<T extends Searching>(bench: Bench, defaults: T): Verb<T["options"]> {
  const current = () => ({ ...bench.verb(defaults).options, no_overflow: isOverflowPrevented(bench) });
  return {
    options: current(),
    change: (changes) => bench.verb(defaults).change({ ...current(), ...changes }),
    // Taking over the other verb's setting is no change of the user's, which would save an example as a document.
    start: (changes) => bench.run({ ...defaults, options: { ...current(), ...changes } } as T),
  };
}
