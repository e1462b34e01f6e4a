import { CornerDownLeft, ListTree, ShieldQuestion, Wrench } from "lucide-preact";
import { Step } from "../shell/views/Step";
import { checkShortcut } from "./Toolbar";

export function Guide() {
  return (
    <div class="guide">
      <h2>Test a theorem before you prove it</h2>
      <p class="muted">
        Write a language's rules as an αProlog program, and its theorems as checks. smallscope tries every small
        derivation, and samples large ones. It all runs in your browser.
      </p>
      <ol>
        <Step icon={CornerDownLeft} name="Ask">
          Type a goal, or press the button before a <code>?</code> query, to see the rules at work.
        </Step>
        <Step icon={ShieldQuestion} name="Check" shortcut={checkShortcut}>
          Search for a counterexample to each <code>#check</code>, up to its bound and beyond.
        </Step>
        <Step icon={ListTree} name="Follow the derivation">
          See why the hypotheses hold and where the conclusion fails. Each step leads to its clause.
        </Step>
        <Step icon={Wrench} name="Repair">
          Find the slip in a clause that makes a check fail. Mutants shows the slips that no check would notice.
        </Step>
      </ol>
    </div>
  );
}
