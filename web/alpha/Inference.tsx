import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { download } from "../shell/download";

interface Props {
  /** What stands above the line. */
  children?: ComponentChildren;
  conclusion: ComponentChildren;
  /** Beside the line. */
  label?: ComponentChildren;
}

export function Inference({ children, conclusion, label }: Props) {
  return (
    <div class="alpha-inference">
      <div class="premises">{children}</div>
      <div class="label">{label}</div>
      <div class="conclusion">{conclusion}</div>
    </div>
  );
}

/** Its content may be wider than the page. It takes the focus, so that the keys can scroll it. */
export function Wide({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within reach of the keyboard.
    <figure class="alpha-wide" aria-label={label} tabIndex={0}>
      {children}
    </figure>
  );
}

export function SaveButton({ label, name, text }: { label: string; name: string; text: string }) {
  return (
    <button type="button" title={`Save ${name}`} onClick={() => download(name, text)}>
      <Download /> {label}
    </button>
  );
}
