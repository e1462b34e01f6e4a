import type { ComponentChildren } from "preact";
import type { Job, Range } from "../generated/types";
import type { Bench } from "../shell/bench";
import { mainFile } from "../shell/jobs";

interface Props {
  bench: Bench;
  job: Job;
  file: string;
  range: Range;
  paragraph?: string;
  children: ComponentChildren;
}

/** An expression of the model, which leads to its place while the text is unchanged. */
export function PlaceButton({ bench, job, file, range, paragraph, children }: Props) {
  return (
    <button
      type="button"
      class="quiet choice place"
      disabled={!bench.shows(job)}
      onClick={() => bench.reveal({ ...range, file })}
    >
      <code>{children}</code>
      <small>{paragraph ? `${paragraph}, ${lineIn(job, file, range.line)}` : `${file}, line ${range.line}`}</small>
    </button>
  );
}

/** Names the file unless it is the main one. */
export function lineIn(job: Job, file: string, line: number) {
  return file === mainFile(job).name ? `line ${line}` : `line ${line} of ${file}`;
}
