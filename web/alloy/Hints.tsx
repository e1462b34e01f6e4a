import { useSignal } from "@preact/signals";
import { Eye, Lightbulb } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Repair, Report } from "../generated/types";
import type { ReportProps } from "../shell/engine";
import { preference } from "../shell/storage/preferences";
import { Prose } from "../shell/views/Prose";
import { PlaceButton } from "./PlaceButton";

/** Whether a repair is held back behind hints. It belongs to the learner, so links do not carry it. */
export const hintsFirst = preference("hints", ["Off", "On"]);

/** Where the fault is, then what kind of change mends it, and only then the `children`, which give it away. */
export function Hints({
  bench,
  job,
  report,
  children,
}: ReportProps<Report & Repair> & { children: ComponentChildren }) {
  const { changes } = report;
  const given = useSignal(1);
  if (hintsFirst.chosen.value === "Off" || given.value > 2) return <>{children}</>;
  const next = () => {
    given.value += 1;
  };
  const steps = changes.flatMap(({ operators }) => operators.map(({ description }) => description));
  return (
    <>
      <ol class="hints">
        <li>
          Look here:
          {changes.map(({ file, range, paragraph, before }) => (
            <PlaceButton key={range} {...{ bench, job, file, range, paragraph }}>
              {before}
            </PlaceButton>
          ))}
        </li>
        {given.value > 1 && (
          <li>
            To mend it, <Prose text={steps.join(", and ") || "write it anew"} />.
          </li>
        )}
      </ol>
      <div class="row">
        <button type="button" onClick={next}>
          {given.value === 1 ? <Lightbulb /> : <Eye />} {given.value === 1 ? "Next hint" : "Show the repair"}
        </button>
      </div>
    </>
  );
}
