import { Footprints, Grid3x3, Play } from "lucide-preact";
import { Step } from "../shell/views/Step";
import { RUN_SHORTCUT } from "./Toolbar";

export function Guide() {
  return (
    <div class="guide">
      <h2>See why it hangs</h2>
      <p class="muted">
        Paste Go with a <code>main</code> or with tests, and smallscope runs it under every schedule. A document's files
        are one package. It all runs in your browser.
      </p>
      <ol>
        <Step icon={Play} name="Check" shortcut={RUN_SHORTCUT}>
          Get a schedule that deadlocks, leaks a goroutine, panics, races or fails a test, or learn that there is none.
        </Step>
        <Step icon={Footprints} name="Step">
          Walk through the schedule, goroutine by goroutine, to the line where each one is stuck.
        </Step>
        <Step icon={Grid3x3} name="Make benchmarks">
          Files that start with <code>{"// type ="}</code> are contexts and snippets. Each snippet goes in each context,
          and a matrix shows the verdicts as you type.
        </Step>
      </ol>
    </div>
  );
}
