import { EyeOff, FileLock, Lock, LockOpen, Plus, Trash2 } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { defaultExerciseBrief } from "../generated/defaults";
import type { ExerciseBrief } from "../generated/types";
import type { Bench } from "../shell/bench";
import { Select } from "../shell/views/fields";
import { briefFile, briefOf, MARKING_VERSION } from "./brief";
import { HandoutPanel } from "./HandoutPanel";
import { type Access, commentFor, hasMarking, linesOf, withAccess, wordOf } from "./markers";

const COMPUTED_HINTS = ["None", "Where to look", "Also the kind of change", "Also the change itself"];
const ENGINES_THAT_REPAIR = ["alloy", "threads"];

export function Authoring({ bench }: { bench: Bench }) {
  const brief = briefOf(bench.files.all.value);
  const change = (changes: Partial<ExerciseBrief>) =>
    bench.files.write(briefFile({ ...briefOf(bench.files.all.value), ...changes }));
  const version = bench.files.all.value.some(hasMarking) ? MARKING_VERSION : defaultExerciseBrief.version;
  useEffect(() => {
    if (brief.version < version) change({ version });
  });
  return (
    <details class="brief authoring" open>
      <summary>Exercise: the teacher's copy</summary>
      <label>
        Title
        <input value={brief.title} onInput={(event) => change({ title: event.currentTarget.value })} />
      </label>
      <label>
        Task
        <textarea rows={3} value={brief.task} onInput={(event) => change({ task: event.currentTarget.value })} />
      </label>
      <Parts bench={bench} />
      <HintList hints={brief.hints} onChange={(hints) => change({ hints })} />
      {ENGINES_THAT_REPAIR.includes(bench.engine.id) && (
        <Select
          label="Hints from repairing the student's answer"
          value={brief.computed_hints}
          choices={[...COMPUTED_HINTS.keys()]}
          describe={(level) => COMPUTED_HINTS[level] ?? String(level)}
          onChange={(computed_hints) => change({ computed_hints })}
        />
      )}
      <HandoutPanel bench={bench} />
    </details>
  );
}

function Parts({ bench: { editor } }: { bench: Bench }) {
  const give = (access: Access) => () => {
    const { line, end_line, end_column } = editor.selection();
    const text = editor.text.value;
    // A selection of whole lines ends at the start of the next.
    const endsBefore = end_column === 1 && end_line > line && end_line < text.split("\n").length;
    editor.replace(withAccess(editor.name, text, line, end_line - Number(endsBefore), access));
  };
  const lines = editor.text.value.split("\n");
  const expect = (isRejected: boolean) => {
    const others = lines.filter((line) => wordOf(line) !== "REJECTED");
    // After a marker on the first line, so that it is hidden along with the rest.
    const at = Number(linesOf(others[0] ?? "")[0]?.isMarker);
    editor.replace((isRejected ? others.toSpliced(at, 0, commentFor(editor.name, "REJECTED")) : others).join("\n"));
  };
  return (
    <>
      <div class="row">
        <span>Selected lines</span>
        <button type="button" onClick={give("LOCKED")}>
          <Lock /> Lock
        </button>
        <button type="button" onClick={give("HIDDEN")}>
          <EyeOff /> Hide
        </button>
        <button type="button" title="Keep these lines out of the students' link" onClick={give("MARKING ONLY")}>
          <FileLock /> Marking only
        </button>
        <button type="button" onClick={give("OPEN")}>
          <LockOpen /> Leave open
        </button>
      </div>
      {editor.name.endsWith(".htf") && (
        <Select
          label={`${editor.name} should be`}
          value={lines.some((line) => wordOf(line) === "REJECTED")}
          choices={[false, true]}
          describe={(isRejected) => (isRejected ? "rejected" : "allowed")}
          onChange={expect}
        />
      )}
    </>
  );
}

function HintList({ hints, onChange }: { hints: string[]; onChange(hints: string[]): void }) {
  return (
    <>
      {hints.map((hint, index) => (
        <div class="row" key={index}>
          <input
            aria-label={`Hint ${index + 1}`}
            value={hint}
            onInput={(event) => onChange(hints.with(index, event.currentTarget.value))}
          />
          <button
            type="button"
            class="quiet icon"
            aria-label={`Remove hint ${index + 1}`}
            onClick={() => onChange(hints.toSpliced(index, 1))}
          >
            <Trash2 />
          </button>
        </div>
      ))}
      <div class="row">
        <button type="button" onClick={() => onChange([...hints, ""])}>
          <Plus /> Add a hint
        </button>
        <span class="muted">Students get them one at a time, so put the gentlest first.</span>
      </div>
    </>
  );
}
