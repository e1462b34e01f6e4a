// The playground's viewer of instances, in a panel of VS Code.

import "../../../web/shell/styles/base.css";
import "../../../web/shell/styles/controls.css";
import "../../../web/shell/styles/results.css";
import "../../../web/alloy/instance/instance.css";
import "../../../web/alloy/instance/trace.css";
import "./viewer.css";
import { signal } from "@preact/signals";
import { CircleCheck, CircleHelp, TriangleAlert } from "lucide-preact";
import { render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Instances, usePosition, type ViewerHost } from "../../../web/alloy/instance/Instances";
import type { Report } from "../../../web/generated/types";
import { duration } from "../../../web/shell/format";
import { Card } from "../../../web/shell/views/Card";
import { Prose } from "../../../web/shell/views/Prose";
import type { FromViewer, Shown } from "./messages";

declare function acquireVsCodeApi(): { postMessage(message: FromViewer): void };

const ICONS = { success: CircleCheck, finding: TriangleAlert, undecided: CircleHelp, invalid: TriangleAlert };

const extension = acquireVsCodeApi();
const theme = signal("");

const host: ViewerHost = {
  files: {
    editors: signal([{ name: "theme.thm", text: theme }]),
    write({ text }) {
      theme.value = text;
      extension.postMessage({ type: "theme", text });
    },
  },
  notify: (text) => extension.postMessage({ type: "notice", text }),
};

function Result({ report, wanted }: { report: Report; wanted?: number }) {
  const { status, message, notes, warnings, ms } = report;
  const run = report.type === "alloy-run" ? report : undefined;
  const found = run?.solutions.length ?? 0;
  const position = usePosition();
  useLayoutEffect(() => {
    position.instance.value = wanted === undefined ? 0 : Math.max(found - 1, 0);
    position.step.value = 0;
  }, [report]);
  const vacuity = warnings.filter(({ kind }) => kind === "vacuous-check").map(({ message }) => message);
  const isLast = wanted !== undefined && found < wanted;
  const title = run ? `${run.kind} ${run.label}` : "No result";
  return (
    <Card icon={ICONS[status]} tone={vacuity.length > 0 ? "finding" : status} title={title} aside={duration(ms)}>
      {[message, ...vacuity, ...notes].map((text) => (
        <p class="sentence" key={text}>
          <Prose text={text} />
        </p>
      ))}
      {run && found > 0 && (
        <Instances bench={host} instances={run.solutions} position={position}>
          <div class="row">
            <button
              type="button"
              disabled={isLast}
              onClick={() => extension.postMessage({ type: "more", index: run.index, instances: found + 1 })}
            >
              {isLast && report.verdict === "sat" ? "There are no more" : "Find another"}
            </button>
          </div>
        </Instances>
      )}
    </Card>
  );
}

addEventListener("message", ({ data }: MessageEvent<Shown>) => {
  theme.value = data.theme;
  const results = data.reports.map((report, index) => <Result key={index} report={report} wanted={data.wanted} />);
  render(<main class="results">{results}</main>, document.body);
});
extension.postMessage({ type: "ready" });
