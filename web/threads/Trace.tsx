// A schedule whose steps may be in headers.

import type { ScheduleStep, ThreadsVerification } from "../generated/types";
import { Lanes } from "../lanes/Lanes";

/** Told where the step is that the user has moved to. Without a file, that is in the program's own. */
export type OnLine = (place: { file?: string; line: number } | undefined) => void;

interface Props {
  of: Pick<ThreadsVerification, "schedule">;
  onLine?: OnLine;
}

export function Trace({ of: { schedule }, onLine }: Props) {
  if (!schedule) return null;
  const onStep = (step: ScheduleStep | undefined) =>
    onLine?.(step && { file: step.file ?? undefined, line: step.line });
  return <Lanes schedule={schedule} onStep={onStep} />;
}
