import { batch, useSignal } from "@preact/signals";
import { Flag, GitFork, type LucideIcon, Route, Shapes, Square, StepForward } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Instance, Move, Report, Run } from "../../generated/types";
import type { ReportProps } from "../../shell/engine";
import { messageOf } from "../../shell/format";
import { useShown } from "../../shell/shown";
import { Instances, usePosition } from "../instance/Instances";
import { Download } from "./Download";
import { Evaluator } from "./Evaluator";
import { isSpelt, movesIn, optionsFor, type RunJob, spell, wayTo } from "./moves";

interface Offer {
  icon: LucideIcon;
  label: string;
  /** What is asked for, as a noun phrase. */
  wanted: string;
  move: Move;
}

function offers({ trace, relations }: Instance, position: number): Offer[] {
  if (!trace) return [{ icon: StepForward, label: "Another instance", wanted: "further instance", move: "next" }];
  const all: Offer[] = [
    { icon: Shapes, label: "New configuration", wanted: "trace with other static values", move: "configuration" },
    { icon: Route, label: "New trace", wanted: "further trace with these static values", move: "trace" },
    { icon: Flag, label: "New initial state", wanted: "trace with another initial state", move: { fork: 0 } },
    {
      icon: GitFork,
      label: "Fork",
      wanted: "trace that goes on otherwise from this state",
      move: { fork: position + 1 },
    },
  ];
  return relations.some(({ mutable }) => mutable) ? all : all.slice(0, 1);
}

/** The instances of a command, the ways on from the one on show, and the evaluator. */
export function Explorer({ bench, job, report }: ReportProps<Report & Run>) {
  const run = job as RunJob;
  const spelt = useShown<string>("moves", "", isSpelt);
  const along = (way: Move[], instances: Instance[]) =>
    instances.map((instance, index) => ({ instance, way: wayTo(index, way) }));
  /** All that have been shown, each with the way to it. */
  const found = useSignal(along(run.options.moves, report.solutions));
  const stopper = useSignal<AbortController | undefined>(undefined);
  const remark = useSignal("");
  const position = usePosition();

  /** Goes that way, and tells whether it leads to an instance. */
  const follow = async (way: Move[], wanted: string) => {
    stopper.value?.abort();
    stopper.value = new AbortController();
    const { signal } = stopper.value;
    remark.value = "";
    try {
      const [answer] = await bench.ask({ ...run, options: optionsFor(run, report.index, way) }, signal);
      if (answer?.type === "alloy-run" && answer.solutions.length > way.length) return answer.solutions;
      remark.value = answer?.verdict === "sat" ? `Within the scope there is no ${wanted}.` : (answer?.message ?? "");
    } catch (error) {
      if (!signal.aborted) remark.value = messageOf(error);
    } finally {
      if (stopper.value?.signal === signal) stopper.value = undefined;
    }
  };
  const restore = async () => {
    const way = movesIn(spelt.value);
    const instances = await follow(way, "such instance as the link's");
    if (instances) found.value = along(way, instances);
    else spelt.value = "";
  };
  useEffect(() => {
    if (spelt.value) restore();
    return () => stopper.value?.abort();
  }, []);

  const index = Math.min(position.instance.value, found.value.length - 1);
  const current = found.value[index];
  useEffect(() => {
    remark.value = "";
  }, [index, remark]);
  // A link holds one way, and counts the instances along that. So it follows the user to any other.
  const linked = spelt.value ? movesIn(spelt.value) : run.options.moves;
  const known = spelt.value ? linked.length + 1 : report.solutions.length;
  const isLinked = !current || (index < known && spell(wayTo(index, linked)) === spell(current.way));
  useEffect(() => {
    if (!isLinked && !stopper.value) spelt.value = spell(current.way);
  });
  if (!current) return null;
  const { instance, way } = current;
  const shown = { bench, job: run, run: optionsFor(run, report.index, way) };
  const explore = async ({ move, wanted }: Offer) => {
    const further = [...way, move];
    const next = (await follow(further, wanted))?.at(-1);
    if (!next) return;
    const placeOf = () => found.value.findIndex((known) => spell(known.way) === spell(further));
    batch(() => {
      if (placeOf() < 0) found.value = [...found.value, { instance: next, way: further }];
      position.instance.value = placeOf();
      position.step.value = typeof move === "string" ? 0 : move.fork;
    });
  };
  return (
    <Instances bench={bench} instances={found.value.map((each) => each.instance)} position={position}>
      <div class="row moves">
        {offers(instance, position.step.value).map((offer) => (
          <button type="button" key={offer.label} title={`Find a ${offer.wanted}`} onClick={() => explore(offer)}>
            <offer.icon /> {offer.label}
          </button>
        ))}
        {stopper.value && (
          <button type="button" class="danger" onClick={() => stopper.value?.abort()}>
            <Square /> Stop looking
          </button>
        )}
        <output class="muted">{remark.value}</output>
      </div>
      <Evaluator {...shown} state={position.step.value}>
        <Download {...shown} />
      </Evaluator>
    </Instances>
  );
}
