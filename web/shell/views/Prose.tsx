import { render } from "preact";

/** An engine's message, with what it puts in backquotes set as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** The same for the editor, which takes elements. */
export function proseOf(text: string) {
  const element = document.createElement("span");
  render(<Prose text={text} />, element);
  return element;
}
