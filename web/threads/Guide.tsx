import { Footprints, Play, Wrench } from "lucide-preact";
import { Step } from "../shell/views/Step";
import { shortcuts } from "./Toolbar";

export function Guide() {
  return (
    <div class="guide">
      <h2>Find the race, then the fix</h2>
      <p class="muted">
        smallscope tries every schedule of a small C program. Use pthreads and atomics, or call functions with{" "}
        <code>thread</code> in their name from <code>main</code>. It all runs in your browser.
      </p>
      <ol>
        <Step icon={Play} name="Verify" shortcut={shortcuts.verify}>
          Get a schedule that fails an assertion, deadlocks, races or misuses memory, or learn that there is none.
        </Step>
        <Step icon={Footprints} name="Step">
          Walk through the schedule, thread by thread, and watch the variables change.
        </Step>
        <Step icon={Wrench} name="Repair" shortcut={shortcuts.repair}>
          Get a small change, such as a lock or a reordering, after which no schedule fails.
        </Step>
      </ol>
    </div>
  );
}
