import { useSignal } from "@preact/signals";
import { Check, Undo2 } from "lucide-preact";
import type { Fix, Job } from "../generated/types";
import type { Bench } from "../shell/bench";
import { mainFile } from "../shell/jobs";
import { ApplyButton } from "../shell/views/ApplyButton";

interface Props {
  bench: Bench;
  job: Job;
  fix: Fix;
  label?: string;
}

/** Makes and undoes the edits of a repair in all of its files at once. */
export function ApplyFix({ bench, job, fix, label = "Apply" }: Props) {
  const applied = useSignal<{ result: Job; names: string[]; undo(): void } | undefined>(undefined);
  const apply = () => {
    const all = [{ file: mainFile(job).name, edits: fix.edits }, ...fix.modules];
    const edited = all.filter(({ edits }) => edits.length > 0);
    const undos = edited.map(({ file, edits }) => bench.files.named(file)?.apply(edits));
    const undo = () => {
      for (const undoOne of undos) undoOne?.();
    };
    applied.value = { result: bench.jobFor(job), names: edited.map(({ file }) => file), undo };
    bench.files.active.value = bench.files.named(fix.changes[0]?.file ?? "") ?? bench.editor;
  };

  if (fix.modules.length > 0 && bench.shows(job)) {
    return (
      <div class="row">
        <button type="button" class="primary" onClick={apply}>
          <Check /> {label}
        </button>
      </div>
    );
  }
  if (applied.value && bench.shows(applied.value.result)) {
    return (
      <div class="row">
        <button type="button" onClick={applied.value.undo}>
          <Undo2 /> Undo
        </button>
        <span class="good">Applied to {applied.value.names.join(", ")}.</span>
      </div>
    );
  }
  return <ApplyButton bench={bench} job={job} edits={fix.edits} label={label} />;
}
