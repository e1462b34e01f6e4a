import "./alloy.css";
import "./explore/explore.css";
import "./instance/instance.css";
import "./instance/trace.css";
import { defaultAlloyRepair } from "../generated/defaults";
import type { Task } from "../generated/types";
import type { Engine } from "../shell/engine";
import { examplesFrom } from "../shell/examples";
import { commandUnderWay } from "./choice";
import { Guide } from "./Guide";
import { isThemeFile } from "./instance/theme";
import { alloyLanguage } from "./language";
import { ProgressView } from "./ProgressView";
import { ReportView } from "./ReportView";
import { isInstanceFile, showTask } from "./Saved";
import { Toolbar } from "./Toolbar";
import { runDefaults } from "./verbs";

const exampleTexts = import.meta.glob<string>("../../examples/alloy/**/*.als", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** For the examples that are about an option. */
const ownTasks: Partial<Record<string, Task>> = {
  "04-network.als": {
    engine: "alloy",
    verb: "repair",
    options: { ...defaultAlloyRepair, strategy: "beafix", depth: 3, no_overflow: true },
  },
};

const isXml = (name: string) => isThemeFile(name) || isInstanceFile(name);

export const engine: Engine = {
  id: "alloy",
  language: (name) => (isXml(name) ? [] : alloyLanguage),
  assistance: async (bench, name) => (isXml(name) ? [] : (await import("./assistance")).assistance(bench, name)),
  isForViews: isThemeFile,
  examples: examplesFrom(exampleTexts, (name) => (name === "main.als" ? 0 : 1)).map((example) => ({
    ...example,
    task: ownTasks[example.entry ?? ""],
  })),
  blank: { files: [{ name: "model.als", text: "" }] },
  extensions: [".als", ".md", ".xml"],
  firstTask: (files) => {
    if (isInstanceFile(files[0]?.name)) return showTask(files);
    return files[0]?.text.includes("#m#")
      ? { engine: "alloy", verb: "repair", options: defaultAlloyRepair }
      : { engine: "alloy", verb: "run", options: runDefaults };
  },
  inspectTask: { engine: "alloy", verb: "outline" },
  standsAlone: (name) => /\.als$/i.test(name),
  activity: commandUnderWay,
  inspectTaskFor: (name) => (isInstanceFile(name) ? showTask([]) : undefined),
  shadedRanges: (inspection) => (inspection.type === "alloy-outline" ? inspection.marks : []),
  Toolbar,
  Guide,
  ProgressView,
  ReportView,
};
