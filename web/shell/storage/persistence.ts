// A browser may clear a site's storage when it is short of space, unless it has agreed not to.

import { signal } from "@preact/signals";
import { isEmbedded } from "../embedding";

/** Whether the browser has agreed to keep the saved documents until the user deletes them. */
export const isPersistent = signal(false);
let hasAsked = false;

function note(answer: Promise<boolean> | undefined) {
  answer?.then(
    (isGranted) => {
      isPersistent.value ||= isGranted;
    },
    () => {},
  );
}

// There is no `navigator.storage` without HTTPS.
note(navigator.storage?.persisted());

/** Some browsers put the question to the user, so it is asked once, and only when there is something to keep. */
export function askToKeepStorage() {
  if (hasAsked || isEmbedded) return;
  hasAsked = true;
  note(navigator.storage?.persist());
}
