/// <reference lib="es2024.collection" />

import "./traces.css";
import type { Engine } from "../shell/engine";
import { examplesFrom } from "../shell/examples";
import { Diagram } from "./Diagram";
import { ExperimentView } from "./ExperimentView";
import { Guide } from "./Guide";
import { languageOf } from "./language";
import { ProgressView, ReportView } from "./ReportView";
import { Toolbar } from "./Toolbar";
import { analysis, detailsOf, experiment, isTrace, splitExperiment } from "./tasks";

const exampleTexts = import.meta.glob<string>("../../examples/traces/**/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** In the order of an example's tabs. */
const extensions = [".hif", ".htf", ".csv", ".tsv", ".jsonl", ".ndjson", ".log", ".hsf", ".hcf"];

export const engine: Engine = {
  id: "traces",
  language: languageOf,
  examples: examplesFrom(exampleTexts, (name) => extensions.findIndex((ending) => name.endsWith(ending))),
  blank: {
    files: [
      { name: "model.hif", text: "loopW(\n  client -- request -> server\n)\n" },
      { name: "run.htf", text: "{\n  [client] client!request;\n  [server] server?request\n}\n" },
      { name: "names.hsf", text: "@lifeline{ client; server }\n@message{ request }\n" },
    ],
  },
  extensions,
  firstTask: (files) => (files.some(isTrace) ? analysis() : experiment(files)),
  inspectTask: { engine: "traces", verb: "outline" },
  shadedRanges: (inspection) =>
    (detailsOf(inspection, "outline")?.glances ?? [])
      .flatMap(({ conflict }) => conflict?.stretches ?? [])
      .filter(({ file }) => file === inspection.file),
  preview: { title: "Diagram", View: Diagram },
  split: splitExperiment,
  overview: (job) => (job.engine === "traces" && job.verb === "experiment" ? ExperimentView : undefined),
  Toolbar,
  Guide,
  ProgressView,
  ReportView,
};
