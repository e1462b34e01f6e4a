import { Download, WandSparkles } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { defaultTracesDraw, defaultTracesInfer } from "../generated/defaults";
import type { Job, TracesFormat, TracesGlance } from "../generated/types";
import type { Bench } from "../shell/bench";
import { download } from "../shell/download";
import type { ReportProps } from "../shell/engine";
import { count, messageOf } from "../shell/format";
import { Svg } from "../shell/views/Svg";
import { Samples } from "./Samples";
import { blamedPlaces, detailsOf } from "./tasks";

const exports: { label: string; format: TracesFormat; name: string }[] = [
  { label: "PlantUML", format: "plantuml", name: "model.puml" },
  { label: "Mermaid", format: "mermaid", name: "model.mmd" },
];

/** The model, the verdicts and the first events, as they stand while the user types. */
export function Diagram({ bench, job, report }: ReportProps) {
  const [chosen, choose] = useState(0);
  const root = useRef<HTMLDivElement>(null);
  const outline = detailsOf(report, "outline");
  if (!outline) return null;
  const { svg, glances, samples } = outline;
  const marked = glances[chosen]?.svg ?? glances.find((glance) => glance.svg)?.svg;
  const save = async (format: TracesFormat, name: string) => {
    const options = { ...defaultTracesDraw, format };
    download(name, await diagramFrom(bench, { ...job, engine: "traces", verb: "draw", options }));
  };
  const draft = async () => {
    const text = await diagramFrom(bench, { ...job, engine: "traces", verb: "infer", options: defaultTracesInfer });
    bench.files.put({ name: "draft.mmd", text });
  };
  const show = (index: number) => {
    choose(index);
    // Once it is drawn. The pane is short, and the arrow may be far down.
    requestAnimationFrame(() => root.current?.querySelector(".blamed")?.scrollIntoView({ block: "center" }));
  };
  const complain = (error: unknown) => bench.notify(messageOf(error));
  return (
    <div class="diagram" ref={root}>
      <ul class="glances" aria-label="Exact verdicts">
        {glances.map((glance, index) => (
          <Glance key={index} bench={bench} glance={glance} onChoose={() => show(index)} />
        ))}
      </ul>
      {svg ? (
        <>
          <Svg markup={marked ?? svg} label="Sequence diagram of the model" />
          <div class="exports">
            <button type="button" class="quiet" onClick={() => download("model.svg", svg)}>
              <Download /> SVG
            </button>
            {exports.map(({ label, format, name }) => (
              <button type="button" class="quiet" key={format} onClick={() => save(format, name).catch(complain)}>
                <Download /> {label}
              </button>
            ))}
          </div>
        </>
      ) : (
        <p class="undrawn">
          These logs have no diagram yet.
          <button type="button" onClick={() => draft().catch(complain)}>
            <WandSparkles /> Draft a diagram
          </button>
        </p>
      )}
      {samples.length > 0 && <Samples bench={bench} samples={samples} />}
    </div>
  );
}

/** Rejects with the reason why there is none. */
async function diagramFrom(bench: Bench, job: Job) {
  const [report] = await bench.ask(job);
  const drawn = detailsOf(report, "diagram");
  if (!drawn) throw new Error(report?.message);
  return drawn.text;
}

function Glance({ bench, glance, onChoose }: { bench: Bench; glance: TracesGlance; onChoose(): void }) {
  const place = blamedPlaces(glance).at(-1) ?? { file: glance.file.split(" + ")[0], line: 1, end_column: 1 };
  const show = () => {
    onChoose();
    bench.reveal(place);
  };
  return (
    <li>
      <button type="button" data-status={glance.status} onClick={show}>
        {glance.group ? count(glance.group.count, "session") : <code>{glance.file}</code>}{" "}
        <strong>{glance.verdict}</strong> {glance.status === "success" ? glance.class : glance.group && glance.cause}
      </button>
    </li>
  );
}
