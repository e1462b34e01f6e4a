// The ways to a class's marks. The code for that loads only when one of them is taken.

import { isTeachersCopy } from "../exercise/handout";
import type { Bench } from "../shell/bench";
import { messageOf } from "../shell/format";
import { canMark } from "./calls";

/** Whether files that are dropped on this document are a class's answers to it: a folder, a zip or a list. */
export function isClassFor(bench: Bench, dropped: File[]) {
  return (
    canMark && isTeachersCopy(bench.files.all.value) && dropped.some(({ name }) => /\/|\.(zip|[ct]sv)$/i.test(name))
  );
}

/** Shows the marks in the place of the exercise. Without files, it asks for them. */
export async function markClass(bench: Bench, dropped: File[] = []) {
  try {
    const { classCover } = await import("./ClassView");
    const cover = classCover(bench);
    bench.coverWith(cover);
    if (dropped.length > 0) cover.takeFiles(dropped);
  } catch (error) {
    bench.notify(messageOf(error));
  }
}
