import type { ClassModule } from "../../class/calls";
import type { EngineModule, Progress, Report } from "../../generated/types";

/** The exports of `crates/wasm` that the page may call. */
export type Calls = Pick<EngineModule, "run" | "stream" | "encodeLink" | "decodeLink" | "linkEngine" | "commandLine"> &
  ClassModule;
export type CallName = keyof Calls;
export type Argument<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Answer<Name extends CallName> = ReturnType<Calls[Name]>;

export interface Request {
  name: CallName;
  argument: unknown;
}

/** What `stream` posts while it runs. */
export type JobEvent = { progress: Progress } | { report: Report };

export type Reply =
  | JobEvent
  /** Ends the start-up, and each request. */
  | { answer: unknown; memoryBytes: number }
  /** The request was refused with a message for the user. The worker is sound. */
  | { refusal: string }
  /** The worker is of no more use. */
  | { crash: string };
