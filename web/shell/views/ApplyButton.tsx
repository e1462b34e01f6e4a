import { useSignal } from "@preact/signals";
import { Check, RotateCw, Undo2 } from "lucide-preact";
import type { Job, TextEdit } from "../../generated/types";
import type { Bench } from "../bench";
import { mainFile } from "../jobs";

interface Props {
  bench: Bench;
  job: Job;
  edits: TextEdit[];
  label?: string;
}

/** Offers edits only for the very text that they were found for, and Undo only for the text that they made. */
export function ApplyButton({ bench, job, edits, label = "Apply" }: Props) {
  const editor = bench.files.named(mainFile(job).name);
  const applied = useSignal<{ edits: TextEdit[]; text: string; undo(): void } | undefined>(undefined);
  const standing = applied.value?.text === editor?.text.value ? applied.value : undefined;
  const apply = () => {
    if (!editor) return;
    bench.files.active.value = editor;
    // Another repair of the same search takes the place of the one that was applied.
    standing?.undo();
    const undo = editor.apply(edits);
    applied.value = { edits, text: editor.text.value, undo };
  };
  const areOthersKept = bench.shows({ ...job, files: job.files.slice(1) });

  if (bench.shows(job) || (standing && standing.edits !== edits && areOthersKept)) {
    return (
      <div class="row">
        <button type="button" class="primary" onClick={apply}>
          <Check /> {label}
        </button>
      </div>
    );
  }
  if (standing?.edits === edits) {
    return (
      <div class="row">
        <button type="button" onClick={standing.undo}>
          <Undo2 /> Undo
        </button>
        <span class="good">Applied to your text.</span>
      </div>
    );
  }
  return (
    <div class="row">
      <button type="button" onClick={() => bench.runAgain(job)}>
        <RotateCw /> Search again
      </button>
      <span class="muted">This was checked for the earlier text, so it cannot be applied.</span>
    </div>
  );
}
