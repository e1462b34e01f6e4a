import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

interface Props {
  icon: ComponentChildren;
  label: string;
  iconOnly?: boolean;
  /** Rendered afresh each time the popover opens. */
  children: (close: () => void) => ComponentChildren;
}

/** A button and the panel that it opens below itself. The browser closes it on Escape or a click outside. */
export function Popover({ icon, label, iconOnly, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const anchor = useSignal<DOMRect | undefined>(undefined);
  const toggle = (event: ToggleEvent) => {
    // The panel's controls are about to leave the page, and the focus must not go with them.
    if (panel.current?.contains(document.activeElement)) button.current?.focus();
    anchor.value = event.newState === "open" ? button.current?.getBoundingClientRect() : undefined;
  };
  const place = anchor.value && { "--top": `${anchor.value.bottom}px`, "--right": `${anchor.value.right}px` };
  return (
    <>
      <button
        type="button"
        ref={button}
        popovertarget={id}
        aria-label={label}
        {...(iconOnly && { class: "quiet icon", title: label })}
      >
        {icon}
        {!iconOnly && <span class="wide-only">{label}</span>}
      </button>
      <div class="popover" ref={panel} id={id} popover="auto" onBeforeToggle={toggle} style={place}>
        {anchor.value && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
