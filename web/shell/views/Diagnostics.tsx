import type { Diagnostic, Job, Warning } from "../../generated/types";
import type { Bench } from "../bench";
import { Prose } from "./Prose";

interface Props {
  bench: Bench;
  diagnostics?: Diagnostic[];
  warnings?: Warning[];
  /** What they are about. They lead to their places only while the editors hold its texts. */
  job: Job;
}

export function Diagnostics({ bench, diagnostics = [], warnings = [], job }: Props) {
  const current = bench.shows(job);
  return (
    <ul class="diagnostics">
      {[...diagnostics, ...warnings].map((item, index) => {
        const { file, line, column, message } = item;
        const isWarning = "kind" in item;
        const place = `${file === bench.editor.name ? "" : `${file}:`}${line}:${column}`;
        return (
          <li key={index} data-severity={isWarning ? "warning" : "error"}>
            <button
              type="button"
              disabled={!current || !bench.files.named(file)}
              onClick={() => bench.reveal({ end_column: column, ...item })}
            >
              <span class="place">{place}</span>
              <span>
                {isWarning && <strong>Warning: </strong>}
                <Prose text={message} />
                {!isWarning && item.help && (
                  <span class="help">
                    <Prose text={item.help} />
                  </span>
                )}
              </span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
