import { useEffect, useRef } from "preact/hooks";
import { isEmbedded } from "./embedding";

/** Takes the focus if the control that had it has left the page, so that the keyboard does not start from the top. */
export function focusIfLost(element: HTMLElement | null | undefined) {
  const isLost = document.activeElement === document.body && (!isEmbedded || document.hasFocus());
  if (isLost) element?.focus({ preventScroll: true });
}

/** For an element that appears in the place of what was pressed. */
export function useFocusIfLost<T extends HTMLElement = HTMLButtonElement>() {
  const element = useRef<T>(null);
  useEffect(() => focusIfLost(element.current), []);
  return element;
}
