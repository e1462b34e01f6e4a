import "./alpha.css";
import { defaultAlphaCheck, defaultAlphaOutline, defaultAlphaRun } from "../generated/defaults";
import type { Engine } from "../shell/engine";
import { examplesFrom } from "../shell/examples";
import { Guide } from "./Guide";
import { alphaLanguage } from "./language";
import { ProgressView } from "./ProgressView";
import { ReportView } from "./ReportView";
import { runButtons } from "./runButtons";
import { Toolbar } from "./Toolbar";

const exampleTexts = import.meta.glob<string>("../../examples/alpha/*.apl", {
  query: "?raw",
  import: "default",
  eager: true,
});

const isLambda = (name = "") => Number(name.startsWith("lambda"));

export const engine: Engine = {
  id: "alpha",
  language: (fileName) => [alphaLanguage, runButtons(fileName)],
  examples: examplesFrom(exampleTexts).sort((a, b) => isLambda(b.files[0]?.name) - isLambda(a.files[0]?.name)),
  blank: { files: [{ name: "main.apl", text: "" }] },
  extensions: [".apl"],
  firstTask: (files) =>
    files.some(({ text }) => /#(?:check|validate|invalidate)\b/.test(text))
      ? { engine: "alpha", verb: "check", options: defaultAlphaCheck }
      : { engine: "alpha", verb: "run", options: defaultAlphaRun },
  inspectTask: { engine: "alpha", verb: "outline", options: defaultAlphaOutline },
  Toolbar,
  Guide,
  ProgressView,
  ReportView,
};
