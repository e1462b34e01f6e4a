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
import { analysis, blamedPlaces, detailsOf, experiment, isTrace, splitExperiment } from "./tasks";

const exampleTexts = import.meta.glob<string>("../../examples/traces/**/*", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** In the order of an example's tabs. */
const extensions = [
  ...[".mmd", ".mermaid", ".puml", ".plantuml", ".md", ".mdx", ".hif", ".toml"],
  ...[".htf", ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".log", ".hsf", ".hcf"],
];

function rank(fileName: string) {
  const unrotated = fileName.replace(/\.\d+$/, "");
  return extensions.findIndex((ending) => unrotated.endsWith(ending));
}

export const engine: Engine = {
  id: "traces",
  language: languageOf,
  examples: examplesFrom(exampleTexts, rank),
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
  shadedRanges: (inspection) => (detailsOf(inspection, "outline")?.glances ?? []).flatMap(blamedPlaces),
  preview: { title: "Diagram", View: Diagram },
  split: splitExperiment,
  overview: (job) => (job.engine === "traces" && job.verb === "experiment" ? ExperimentView : undefined),
  Toolbar,
  Guide,
  ProgressView,
  ReportView,
};
