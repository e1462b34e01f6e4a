// A document whose main file is an instance that was saved as XML.

import { FileCode, Shapes } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { defaultAlloyShow } from "../generated/defaults";
import type { File, Report, SavedInstance, Task } from "../generated/types";
import type { Bench } from "../shell/bench";
import type { ReportProps } from "../shell/engine";
import { useShortcut } from "../shell/shortcuts";
import { ReportCard } from "../shell/views/Card";
import { Evaluator } from "./explore/Evaluator";
import { Instances, usePosition } from "./instance/Instances";

export function isInstanceFile(name = "") {
  return name.toLowerCase().endsWith(".xml");
}

/** A model among the files takes the place of the embedded one. */
export function showTask(files: File[]): Task {
  const model = files.find(({ name }) => /\.(als|md)$/i.test(name))?.name ?? null;
  return { engine: "alloy", verb: "show", options: { ...defaultAlloyShow, model } };
}

export function SavedToolbar({ bench, shortcut }: { bench: Bench; shortcut: Parameters<typeof useShortcut>[0] }) {
  const show = () => bench.run(showTask(bench.files.all.value));
  const hint = useShortcut(shortcut, show);
  useEffect(() => {
    if (!bench.search.peek()) bench.run(showTask(bench.files.all.peek()), { isUnasked: true });
  }, [bench]);
  return (
    <div class="toolbar">
      <div class="group" />
      <div class="group">
        <button type="button" class="primary" title={`Show the saved instance (${hint})`} onClick={show}>
          <Shapes /> Show
        </button>
      </div>
    </div>
  );
}

export function SavedCard(props: ReportProps<Report & SavedInstance>) {
  const { bench, job, report } = props;
  const position = usePosition();
  const model = job.engine === "alloy" && job.verb === "show" ? job.options.model : null;
  return (
    <ReportCard {...props} headline={{ icon: FileCode, title: "Saved instance" }}>
      <Instances bench={bench} instances={[report.instance]} position={position}>
        {report.has_model && <Evaluator bench={bench} job={job} model={model} state={position.step.value} />}
      </Instances>
    </ReportCard>
  );
}
