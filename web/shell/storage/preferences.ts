// How the page looks. Each preference is an attribute of the root element, for the style sheets to read.

import { signal } from "@preact/signals";
import { unlessUnavailable } from "./access";

export function preference<T extends string>(name: string, choices: [T, ...T[]]) {
  const key = `smallscope/preference/${name}`;
  const stored = unlessUnavailable(() => localStorage.getItem(key));
  const chosen = signal(choices.find((choice) => choice === stored) ?? choices[0]);
  chosen.subscribe((choice) => document.documentElement.setAttribute(`data-${name}`, choice));
  const choose = (choice: T) => {
    chosen.value = choice;
    unlessUnavailable(() => localStorage.setItem(key, choice));
  };
  return { choices, chosen, choose };
}

export const theme = preference("theme", ["System", "Light", "Dark"]);
export const size = preference("size", ["Normal", "Presentation"]);
