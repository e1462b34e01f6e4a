import { useLayoutEffect } from "preact/hooks";

const onApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** `Mod` is Command on Apple's systems and Control elsewhere. */
export type Shortcut = `Mod+${string}`;

export function shortcutLabel(shortcut: Shortcut) {
  return shortcut.replace("Mod", onApple ? "⌘" : "Ctrl");
}

/** Binds a key across the page, ahead of the editor's own keys, and returns how to write it for the user. */
export function useShortcut(shortcut: Shortcut, action: () => void) {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (!matches(shortcut, event)) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) action();
    };
    addEventListener("keydown", listener, { capture: true });
    return () => removeEventListener("keydown", listener, { capture: true });
  });
  return shortcutLabel(shortcut);
}

export function matches(shortcut: Shortcut, event: KeyboardEvent) {
  const pressed = `Mod+${event.shiftKey ? "Shift+" : ""}${event.key}`;
  const modifier = onApple ? event.metaKey : event.ctrlKey;
  return modifier && !event.altKey && pressed.toLowerCase() === shortcut.toLowerCase();
}
