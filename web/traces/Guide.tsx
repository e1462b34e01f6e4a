import { ChartScatter, PencilLine, Play } from "lucide-preact";
import { Step } from "../shell/views/Step";
import { shortcuts } from "./Toolbar";

export function Guide() {
  return (
    <div class="guide">
      <h2>Do the logs fit the diagram?</h2>
      <p class="muted">Each log may have started late and stopped early. The verdict is exact all the same.</p>
      <ol>
        <Step icon={PencilLine} name="Edit">
          Drop a Mermaid or PlantUML diagram here together with logs: CSV, JSON lines, spans, or plain text with a{" "}
          <code>.toml</code> mapping. In HIBOU's files, the model is the <code>.hif</code> file and each{" "}
          <code>.htf</code> file is a multi-trace.
        </Step>
        <Step icon={Play} name="Analyse" shortcut={shortcuts.analyse}>
          See the run that explains the logs, or the few events that no run has.
        </Step>
        <Step icon={ChartScatter} name="Experiment" shortcut={shortcuts.experiment}>
          Make runs of the model, cut and damage them, and plot the time and the verdict of each.
        </Step>
      </ol>
    </div>
  );
}
