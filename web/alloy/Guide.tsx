import { Crosshair, Highlighter, Play, Wrench } from "lucide-preact";
import { Step } from "../shell/views/Step";
import { shortcuts } from "./Toolbar";

export function Guide() {
  return (
    <div class="guide">
      <h2>Find the fault, then the fix</h2>
      <p class="muted">
        smallscope searches every small instance of an Alloy model, and every small change to it. It all runs in your
        browser.
      </p>
      <ol>
        <Step icon={Play} name="Run" shortcut={shortcuts.run}>
          See an instance of a predicate, or a counterexample to an assertion.
        </Step>
        <Step icon={Crosshair} name="Locate" shortcut={shortcuts.locate}>
          When a command fails, see which expressions are most likely at fault.
        </Step>
        <Step icon={Highlighter} name="Mark" shortcut={shortcuts.mark}>
          Select an expression and mark it, to keep a repair to that place. This is optional.
        </Step>
        <Step icon={Wrench} name="Repair" shortcut={shortcuts.repair}>
          Get a small change after which every command passes, or ask in Options for hints first.
        </Step>
      </ol>
    </div>
  );
}
