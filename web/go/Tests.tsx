import { CircleCheck, CircleHelp, CircleX } from "lucide-preact";
import type { GoTest } from "../generated/types";
import type { ReportProps } from "../shell/engine";

/** The engine's name for several tests that are run together. */
const TOGETHER = "go test";

/** The verdict on each test. The card has the schedule of the first bug, and a button checks another alone. */
export function Tests({ bench, job, tests }: Omit<ReportProps, "report"> & { tests: GoTest[] }) {
  const shown = tests.find(({ verdict }) => verdict === "bug");
  const checkAlone = (entry: string) => {
    if (job.engine === "go" && job.verb === "check") {
      bench.run({ engine: "go", verb: "check", options: { ...job.options, run: `^${entry}$` } });
    }
  };
  return (
    <ul class="go-tests" aria-label="Tests">
      {tests.map((test) => {
        const Icon = test.verdict === "safe" ? CircleCheck : test.verdict === "bug" ? CircleX : CircleHelp;
        return (
          <li key={test.name} data-verdict={test.verdict}>
            <Icon aria-label={test.verdict} />
            <code>{test.name}</code>
            {test.verdict !== "safe" && <span class="muted">{test.message}</span>}
            {test.verdict === "bug" && test !== shown && test.name !== TOGETHER && (
              <button type="button" onClick={() => checkAlone(test.name)}>
                Show its schedule
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
