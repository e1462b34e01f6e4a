const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function count(number: number, noun: string) {
  return `${whole.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Short enough to be read while it changes. */
export function roughly(number: number) {
  return (number < 100_000 ? whole : compact).format(number);
}

export function duration(ms: number) {
  if (ms < 1) return "< 1 ms";
  return ms < 1000 ? `${whole.format(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function dateAndTime(ms: number) {
  return moment.format(ms);
}

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
