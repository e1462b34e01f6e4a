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

/** Centres an element in the row that it scrolls in sideways. */
export function scrollToMiddle(element: Element | null) {
  const row = element?.parentElement;
  if (!element || !row) return;
  const middleOf = (box: DOMRect) => box.left + box.width / 2;
  row.scrollLeft += middleOf(element.getBoundingClientRect()) - middleOf(row.getBoundingClientRect());
}
