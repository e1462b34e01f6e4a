// The ways into an exercise.

import { ClipboardCheck, Users } from "lucide-preact";
import { canMark } from "../class/calls";
import { markClass } from "../class/entry";
import type { Bench } from "../shell/bench";
import type { Engine } from "../shell/engine";
import { messageOf } from "../shell/format";
import type { Workspace } from "../shell/workspace";
import { briefFile, briefOf, roleOf } from "./brief";
import { isTeachersCopy, openHandout } from "./handout";

function closeMenu({ currentTarget }: Event) {
  (currentTarget as Element).closest<HTMLElement>("[popover]")?.hidePopover();
}

/** Opens a copy of the document as an exercise that is yet to be written. */
export function MakeExercise({ bench }: { bench: Bench }) {
  const files = bench.files.all.value;
  if (roleOf(files)) return null;
  const make = (event: Event) => {
    closeMenu(event);
    bench.open({ files: [...files, briefFile(briefOf([]))], task: bench.task.value });
  };
  return (
    <button type="button" onClick={make}>
      <ClipboardCheck /> Make an exercise
    </button>
  );
}

/** Either copy of an exercise can mark its answers. */
export function MarkClass({ bench }: { bench: Bench }) {
  const files = bench.files.all.value;
  if (!canMark || bench.cover.value || !(roleOf(files) || isTeachersCopy(files))) return null;
  const mark = (event: Event) => {
    closeMenu(event);
    markClass(bench);
  };
  return (
    <button type="button" onClick={mark}>
      <Users /> Mark a class
    </button>
  );
}

/** Opens an engine's example as a student sees it, with the teacher's copy behind the Back button. */
export function ExampleExercise({ workspace, engine }: { workspace: Workspace; engine: Engine }) {
  const open = async () => {
    try {
      const { exampleFor } = await import("./examples");
      const bench = workspace.openCase(engine, { files: exampleFor(engine.id) });
      if (bench) await openHandout(bench);
    } catch (error) {
      workspace.notice.value = messageOf(error);
    }
  };
  return (
    <button type="button" class="quiet" onClick={open}>
      <ClipboardCheck /> Exercise
    </button>
  );
}
