import { useEffect } from "preact/hooks";
import type { Conflict, Job } from "../../generated/types";
import type { Bench } from "../../shell/bench";
import { count } from "../../shell/format";
import { useShown } from "../../shell/shown";
import { PlaceButton } from "../PlaceButton";

interface Props extends Conflict {
  bench: Bench;
  job: Job;
  /** The model says that there is no instance, so the reason is folded away. */
  isExpected: boolean;
}

/** The constraints that leave no instance. While it is open, they are tinted in the editor. */
export function ConflictView({ bench, job, constraints, minimal, isExpected }: Props) {
  const isOpen = useShown("conflict", !isExpected);
  const tint = (isOn: boolean) => {
    for (const editor of bench.files.editors.peek()) {
      const own = constraints.filter(({ file }) => isOn && file === editor.name);
      editor.tint(own.map((constraint) => ({ ...constraint, strength: 1 })));
    }
  };
  const isLit = isOpen.value && bench.shows(job);
  useEffect(() => {
    if (!isLit) return;
    tint(true);
    return () => tint(false);
  }, [isLit]);
  if (constraints.length === 0) return <p class="muted">The signatures do not fit in this scope.</p>;

  const toggle = (event: ToggleEvent) => {
    isOpen.value = event.newState === "open";
  };
  // The editor shows one conflict at a time, so the one that the user turns to takes over.
  const takeOver = () => isLit && tint(true);
  return (
    <details open={isOpen.value} onToggle={toggle} onPointerEnter={takeOver} onFocusIn={takeOver}>
      <summary>
        {constraints.length === 1
          ? "This constraint cannot hold within the scope"
          : `These ${count(constraints.length, "constraint")} conflict${minimal ? ", and each is needed for that" : ""}`}
      </summary>
      <ul class="findings constraints" aria-label="Conflicting constraints">
        {constraints.map((constraint) => (
          <li key={constraint}>
            <PlaceButton bench={bench} job={job} file={constraint.file} range={constraint}>
              {constraint.text}
            </PlaceButton>
          </li>
        ))}
      </ul>
    </details>
  );
}
