// What the shell needs of exercises. To it, an exercise is a document whose engine has other views.

import "./exercise.css";
import type { File } from "../generated/types";
import type { Engine } from "../shell/engine";
import { Authoring } from "./Authoring";
import { BRIEF_FILE, isExerciseFile, roleOf } from "./brief";
import { Judgement } from "./Judgement";
import { studentLocks, teacherLocks } from "./locks";
import { StudentGuide, StudentToolbar, Task } from "./Student";

const plainEngines = new WeakMap<Engine, Engine>();

/** The engine as it is for these files. `given` may be that of another document. */
export function forDocument(given: Engine, files: File[]): Engine {
  const [plain, role] = [plainEngines.get(given) ?? given, roleOf(files)];
  if (!role) return plain;
  const engine: Engine = {
    ...plain,
    language: (name) =>
      isExerciseFile(name) ? [] : [plain.language(name), role === "student" ? studentLocks : teacherLocks],
    isForViews: (name) => name === BRIEF_FILE || (plain.isForViews?.(name) ?? false),
    isUnlisted: isExerciseFile,
    Brief: Authoring,
    ...(role === "student" && {
      Brief: Task,
      Toolbar: StudentToolbar,
      Guide: StudentGuide,
      ReportView: (props) => <Judgement {...props} EngineView={plain.ReportView} />,
      standsAlone: undefined,
      activity: () => "answer",
      split: undefined,
      overview: undefined,
    }),
  };
  plainEngines.set(engine, plain);
  return engine;
}
