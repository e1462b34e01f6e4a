// What the extension and its viewer say to each other.

import type { Report } from "../../../web/generated/types";

export interface Shown {
  reports: Report[];
  /** The text of the model's `.thm` file. */
  theme: string;
  /** How many instances were asked for, if the viewer asked. */
  wanted?: number;
}

export type FromViewer =
  | { type: "ready" }
  | { type: "notice"; text: string }
  | { type: "theme"; text: string }
  | { type: "more"; index: number; instances: number };
