// Opens files that were chosen or dropped. Each becomes a document of its own, so nothing is overwritten.

import { isResultsFile, readResults, showResults } from "../batch/results";
import { isClassFor, markClass } from "../class/entry";
import type { File } from "../generated/types";
import { count, messageOf } from "./format";
import { heading, taskOf } from "./jobs";
import { documentsIn, type Exported, isWorkspaceFile, readFiles, replacementWarning } from "./storage/disk";
import { type Draft, newDraft, saveDraft, savedDrafts } from "./storage/drafts";
import type { Workspace } from "./workspace";

/** Each gets a tab and an editor. */
const MOST_FILES = 500;

/** What is dropped on an exercise may be a class's answers to it. */
export async function importFiles(workspace: Workspace, chosen: globalThis.File[]) {
  const bench = workspace.atHome.value ? undefined : workspace.bench.value;
  if (bench?.cover.value) return bench.cover.value.takeFiles(chosen);
  if (bench && isClassFor(bench, chosen)) return markClass(bench, chosen);
  try {
    if (chosen.length > MOST_FILES || chosen.some(({ name }) => /\.zip$/i.test(name))) {
      const limit = `A document has no zip, and at most ${MOST_FILES} files.`;
      throw new Error(`${limit} To mark a class, open the teacher's copy of its exercise first.`);
    }
    const areResults = await Promise.all(chosen.map((file) => isResultsFile(file, chosen.length === 1)));
    const results = chosen.filter((_, index) => areResults[index]);
    if (results.length > 1) throw new Error("Open one results file at a time. `smallscope merge` joins several.");
    if (results[0]) showResults(await readResults(results[0]));
    const files = await readFiles(chosen.filter((_, index) => !areResults[index]));
    const sources = files.filter((file) => !isWorkspaceFile(file));
    if (sources.length < files.length) await importWorkspaces(workspace, files.filter(isWorkspaceFile));
    if (sources.length > 0) await openSources(workspace, sources);
  } catch (error) {
    workspace.notice.value = messageOf(error);
  }
}

async function openSources(workspace: Workspace, files: File[]) {
  const engines = await Promise.all(workspace.engines.map((listing) => listing.load()));
  const isRead = ({ name }: File, extensions: string[]) => extensions.some((end) => name.toLowerCase().endsWith(end));
  // Markdown may hold an Alloy model or a diagram, so the other files decide.
  const share = ({ extensions }: { extensions: string[] }) => files.filter((file) => isRead(file, extensions)).length;
  const most = Math.max(1, ...engines.map(share));
  const engine = [workspace.bench.value?.engine, ...engines].find((engine) => engine && share(engine) === most);
  const known = engines.flatMap(({ extensions }) => extensions).join(" ");
  if (!engine) throw new Error(`No engine reads ${files[0]?.name}. The known endings are ${known}`);
  const rank = (file: File) => Number(!isRead(file, engine.extensions));
  const opened = workspace.openCase(engine, { files: files.toSorted((a, b) => rank(a) - rank(b)) });
  if (opened) workspace.notice.value = replacementWarning(files);
}

/** A document that cannot be read, or that storage has no room for, does not hold up the others. */
async function importWorkspaces(workspace: Workspace, files: File[]) {
  const documents = files.flatMap(documentsIn);
  const saved = new Map(savedDrafts().map((draft) => [JSON.stringify(draft.job.files), draft]));
  const drafts: Draft[] = [];
  const faults: string[] = [];
  const now = Date.now();
  for (const [index, document] of documents.entries()) {
    try {
      // Open lists the newest first, which is the order of a file that has no times.
      const editedAt = Math.min(Number(document.editedAt) || now, now - index);
      const draft = await checked(workspace, document);
      drafts.push(saved.get(JSON.stringify(draft.job.files)) ?? savedIfThereIsRoom(draft, editedAt));
    } catch (error) {
      faults.push(`Document ${index + 1} cannot be read. ${messageOf(error)}`);
    }
  }
  const unsaved = drafts.filter((draft) => draft.isUnsaved);
  // One that is not saved can be reached in no other way.
  const first = unsaved[0] ?? (faults.length === 0 ? drafts[0] : undefined);
  if (first) await workspace.openDraft(first);
  if (documents.length === 1 && first) return;
  const imported = `Imported ${count(drafts.length - unsaved.length, "document")}. Open lists them.`;
  const titles = unsaved.map(({ job }) => `“${heading(job.files).title}”`).join(", ");
  const full = titles && `This browser's storage has no room for ${titles}, so keep the file.`;
  const more = faults.length > 1 && `Nor can ${count(faults.length - 1, "other")}.`;
  workspace.notice.value = [drafts.length > 0 && imported, full, faults[0], more].filter(Boolean).join(" ");
}

/** Rejects with a message. */
async function checked(workspace: Workspace, { job, otherTasks = [] }: Exported): Promise<Draft> {
  const isFile = (file: File | null) => typeof file?.name === "string" && typeof file.text === "string";
  if (!Array.isArray(job?.files) || job.files.length === 0 || !job.files.every(isFile)) {
    throw new Error("Its files are missing or damaged.");
  }
  const files = job.files.map(({ name, text }) => ({ name, text }));
  const draft = newDraft({ ...(await workspace.checked(job)), files });
  const tasks = [];
  for (const task of otherTasks) tasks.push(taskOf(await workspace.checked({ ...task, limits: draft.job.limits })));
  return { ...draft, otherTasks: tasks };
}

function savedIfThereIsRoom(draft: Draft, editedAt: number): Draft {
  try {
    return saveDraft(draft, editedAt);
  } catch {
    return { ...draft, isUnsaved: true };
  }
}
