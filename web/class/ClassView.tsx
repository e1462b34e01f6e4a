// The marks of a class, in the place of its exercise.

import "./class.css";
import { type Signal, signal } from "@preact/signals";
import { ArrowLeft, Download, Square, Users } from "lucide-preact";
import { withJudge } from "../exercise/handout";
import type { Scheme } from "../generated/class";
import type { Bench, Cover } from "../shell/bench";
import { download } from "../shell/download";
import { useFocusIfLost } from "../shell/focus";
import { count, messageOf } from "../shell/format";
import { taskOf } from "../shell/jobs";
import { FileChooser } from "../shell/views/FileChooser";
import { Select } from "../shell/views/fields";
import { Prose } from "../shell/views/Prose";
import { classPool } from "./calls";
import { MarksTable } from "./MarksTable";
import { MistakesPane } from "./MistakesPane";
import { Marking } from "./marking";

/** For each search. The teacher is watching, so the first is shorter than on the command line. */
const SECONDS = [10, 60, 600] as const;

/** What the teacher has turned to. It outlasts the view, which gives way while an answer is open. */
export interface Place {
  query: string;
  outcome: string;
  page: number;
  goal: number;
  opened?: number;
}

export interface ClassProps {
  bench: Bench;
  marking: Marking;
  scheme: Scheme;
  place: Signal<Place>;
  open(index: number): void;
}

const START: Place = { query: "", outcome: "", page: 0, goal: 0 };

export function classCover(bench: Bench): Cover {
  const marking = signal<Marking | undefined>(undefined);
  const seconds = signal(bench.limits.value.timeout ?? SECONDS[0]);
  const place = signal(START);
  let dropped: File[] = [];
  const takeFiles = (files: File[]) => {
    if (files.length === 0) return;
    dropped = files;
    marking.value?.stop();
    const exercise = withJudge(bench);
    marking.value = new Marking({ ...exercise, limits: { ...exercise.limits, timeout: seconds.value } }, files);
    place.value = START;
  };
  const setSeconds = (chosen: number) => {
    seconds.value = chosen;
    takeFiles(dropped);
  };
  const View = () => (
    <main class="class" aria-label="Class" aria-busy={marking.value?.isRunning}>
      <header>
        <button type="button" class="quiet" ref={useFocusIfLost()} onClick={() => bench.coverWith(undefined)}>
          <ArrowLeft /> Exercise
        </button>
        <FileChooser label="List, zip or files" onFiles={takeFiles} />
        <FileChooser label="Folder" isFolder onFiles={takeFiles} />
        <Select
          label="Time limit"
          value={seconds.value}
          choices={[...SECONDS]}
          describe={(limit) => `${limit} s`}
          onChange={setSeconds}
        />
        {marking.value && <Standing bench={bench} marking={marking.value} />}
      </header>
      {marking.value ? (
        <Marks key={marking.value} bench={bench} marking={marking.value} place={place} />
      ) : (
        <Invitation />
      )}
    </main>
  );
  const close = () => {
    marking.value?.stop();
    classPool.close();
  };
  return { View, takeFiles, close };
}

function Invitation() {
  return (
    <div class="invitation">
      <span class="badge">
        <Users />
      </span>
      <h2>Drop the class here</h2>
      <p class="muted">
        A class list with a link in each row, or a folder or a zip with a file or a folder for each student. It is
        marked in this tab, and nothing is uploaded.
      </p>
    </div>
  );
}

function Standing({ bench, marking }: Pick<ClassProps, "bench" | "marking">) {
  const scheme = marking.scheme.value;
  const all = marking.submissions.value.length;
  const rows = marking.rows.value.filter((row) => row !== undefined);
  const solved = `Solved: ${rows.filter(({ outcome }) => outcome === "solved").length} of ${count(all, "submission")}.`;
  const words = {
    reading: "Reading the files…",
    marking: `Marked ${rows.length} of ${all}…`,
    grouping: `${solved} Grouping the wrong answers…`,
    done: solved,
    stopped: `Stopped, with ${rows.length} of ${all} marked.`,
    failed: "",
  };
  // Without a byte-order mark, Excel misreads names that are not ASCII.
  const save = (of: Scheme) =>
    marking.csv(of).then(
      (table) => download("marks.csv", `\ufeff${table}`),
      (error) => bench.notify(messageOf(error)),
    );
  return (
    <>
      <p role="status">{words[marking.phase.value.is]}</p>
      {marking.isRunning && (
        <button type="button" class="danger" onClick={() => marking.stop()}>
          <Square /> Stop
        </button>
      )}
      <button
        type="button"
        class="primary"
        disabled={!scheme || marking.phase.value.is === "marking"}
        onClick={() => scheme && save(scheme)}
      >
        <Download /> Export CSV
      </button>
    </>
  );
}

function Marks({ bench, marking, place }: Pick<ClassProps, "bench" | "marking" | "place">) {
  const phase = marking.phase.value;
  const scheme = marking.scheme.value;
  const open = (index: number) => {
    if (!scheme) return;
    place.value = { ...place.value, opened: index };
    const job = marking.documentOf(scheme, index);
    bench.open({ files: job.files, task: taskOf(job) });
  };
  return (
    <>
      {phase.is === "failed" && (
        <p class="bad" role="alert">
          <Prose text={phase.cause} />
        </p>
      )}
      {scheme?.is_partial && (
        <p class="bad">
          This is the students' copy, which lacks the goals for marking only. Open yours to count those.
        </p>
      )}
      {scheme && (
        <div class="halves">
          <MarksTable {...{ bench, marking, scheme, place, open }} />
          <MistakesPane {...{ bench, marking, scheme, place, open }} />
        </div>
      )}
    </>
  );
}
