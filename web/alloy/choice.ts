// A job names its command by label or by index, and an edit may change either. The choice stays with the command.

import { useEffect, useRef } from "preact/hooks";
import type { Command } from "../generated/types";
import type { Bench, Inspection } from "../shell/bench";
import type { SearchProps } from "../shell/engine";
import { mainFile, sameFiles } from "../shell/jobs";
import { runVerb } from "./verbs";

/** A command with its text, less the layout. */
type Written = Command & { text: string };

export function useChoice(bench: Bench) {
  const run = () => runVerb(bench);
  const inspection = bench.soundInspection.value;
  /** The commands that the job's name for one is about. */
  const known = useRef<{ bench: Bench; commands: Written[] } | undefined>(undefined);

  const follow = (latest: Inspection | undefined) => {
    const commands = commandsIn(latest);
    if (!commands) return;
    const before = known.current?.bench === bench ? known.current.commands : commands;
    known.current = { bench, commands };
    const name = run().options.command;
    const chosen = before.find((command) => isNamed(command, name));
    const next = chosen && successor(chosen, before, commands);
    if (name !== null && !(next && isNamed(next, name))) {
      const task = bench.task.value;
      run().change({ command: next ? nameOf(next, commands) : null });
      // Editing the text does not make Run the verb that a link starts.
      if (task.verb !== "run") bench.task.value = task;
    }
  };
  useEffect(() => follow(inspection), [bench, inspection]);

  const start = async (): Promise<void> => {
    const job = bench.jobFor(bench.engine.inspectTask);
    // The editor's own inspection waits for a pause in the typing.
    if (run().options.command !== null && !(inspection && bench.shows(inspection.job))) {
      const [report] = await bench.ask(job).catch(() => []);
      if (!bench.shows(job)) return start();
      follow(report && { job, report });
    } else {
      follow(inspection);
    }
    run().start();
  };

  const commands = commandsIn(inspection) ?? [];
  const choose = (index: string) => {
    const command = commands.find((command) => isNamed(command, index));
    known.current = { bench, commands };
    run().change({ command: command ? nameOf(command, commands) : null });
  };
  return { commands, chosen: commands.find((command) => isNamed(command, run().options.command)), choose, start };
}

/** The commands of a run are solved in order, so it is the first that has no result. */
export function commandUnderWay({ bench, search: { job, results } }: SearchProps) {
  const inspection = bench.soundInspection.value;
  if (job.engine !== "alloy" || job.verb !== "run" || !inspection || !sameFiles(inspection.job.files, job.files))
    return;
  const wanted = job.options.command;
  const command = commandsIn(inspection)?.filter((each) => wanted === null || isNamed(each, wanted))[
    results.value.length
  ];
  return command && `${command.kind} ${command.label}`;
}

function commandsIn(inspection: Inspection | undefined): Written[] | undefined {
  if (inspection?.report.type !== "alloy-outline") return undefined;
  const lines = mainFile(inspection.job).text.split("\n");
  return inspection.report.commands.map((command) => {
    const { line, column, end_line, end_column } = command.range;
    const rows = lines.slice(line - 1, end_line).map((row) => [...row]);
    rows.at(-1)?.splice(end_column - 1);
    rows[0]?.splice(0, column - 1);
    return { ...command, text: rows.flat().join("").replace(/\s/g, "") };
  });
}

function isNamed({ index, label }: Command, name: string | null) {
  return name === String(index) || name === label;
}

/** Its label, unless another has that too, or it only gives the position, as `run$2` does. */
function nameOf(command: Command, commands: Command[]) {
  const isOwn = !command.label.includes("$") && commands.filter(({ label }) => label === command.label).length === 1;
  return isOwn ? command.label : String(command.index);
}

/** What has become of a command: one with the same text, else one with its name, else the one edited in its place. */
function successor(chosen: Written, before: Written[], after: Written[]) {
  const ownLabel = ({ label }: Command) => (label.includes("$") ? "" : label);
  const isSame = (one: Written, other: Written) => one.text === other.text && ownLabel(one) === ownLabel(other);
  const twins = (commands: Written[]) => commands.filter((command) => isSame(command, chosen));
  const kept = twins(after)[twins(before).indexOf(chosen)] ?? twins(after)[0];
  if (kept) return kept;

  const changed = (these: Written[], those: Written[]) =>
    these.filter((one) => one.kind === chosen.kind && !those.some((other) => isSame(one, other)));
  const [gone, fresh] = [changed(before, after), changed(after, before)];
  const namesakes = fresh.filter((command) => ownLabel(command) === ownLabel(chosen));
  if (namesakes.length === 1 && (ownLabel(chosen) || gone.length === 1)) return namesakes[0];
  return gone.length === fresh.length ? fresh[gone.indexOf(chosen)] : undefined;
}
