/**
 * Brings an element to the top of the panes that it scrolls in. `scrollIntoView` would also move what is not meant to
 * scroll, and the page that the playground is embedded in.
 */
export function scrollToTop(element: Element | null | undefined) {
  for (let pane = element?.parentElement; element && pane; pane = pane.parentElement) {
    if (getComputedStyle(pane).overflowY !== "auto") continue;
    const { top, height } = pane.getBoundingClientRect();
    const covered = pane.querySelector<HTMLElement>(":scope > .toolbar")?.offsetHeight ?? 0;
    const zoom = height / pane.offsetHeight;
    const margin = Number.parseFloat(getComputedStyle(element).scrollMarginTop);
    pane.scrollTop += (element.getBoundingClientRect().top - top) / zoom - covered - margin;
  }
}

/** Centres an element in the list that it scrolls in. */
export function scrollToMiddle(element: Element | null) {
  const list = element?.parentElement;
  if (!element || !list) return;
  const middleOf = (box: DOMRect) => box.top + box.height / 2;
  list.scrollTop += middleOf(element.getBoundingClientRect()) - middleOf(list.getBoundingClientRect());
}
