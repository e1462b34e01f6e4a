import lessons from "virtual:lessons";
import { batch, computed, signal } from "@preact/signals";
import { forDocument } from "../exercise/engine";
import { defaultLimits } from "../generated/defaults";
import type { Limits, Task } from "../generated/types";
import { Bench } from "./bench";
import type { Case, Engine, EngineId, Listing } from "./engine";
import { messageOf } from "./format";
import { sameFiles } from "./jobs";
import { likelyEngine } from "./links";
import {
  type Draft,
  draftOfTab,
  newDraft,
  saveDraft,
  savedDrafts,
  saveOptions,
  setDraftOfTab,
  unlessDeleted,
  upToDate,
} from "./storage/drafts";
import { WorkerPool } from "./workers/pool";

const NOT_SAVED =
  "This browser's storage is full or blocked, so your text is not being saved. Copy it, or share a link.";
const COPIED = "This document was changed in another tab, so your edits here are saved as a copy. Open lists both.";

/** A document that is not on show, with its draft. */
interface SetAside {
  bench: Bench;
  draft: Draft;
}

/**
 * Decides which document is open, and keeps it saved.
 *
 * An example or a link opens as a draft of its own, which is stored from its first edit on. So opening never overwrites.
 */
export class Workspace {
  readonly bench = signal<Bench | undefined>(undefined);
  /** The open document, as it is or would be saved. */
  readonly draft = signal<Draft | undefined>(undefined);
  /** The documents that the open one was derived from, the nearest last. Their searches go on. */
  readonly parents = signal<SetAside[]>([]);
  /** The first screen is on show, in place of the document. */
  readonly atHome = signal(false);
  /** The lesson under way. It outlasts the documents that it has the user open. */
  readonly lesson = signal<{ engine: EngineId; steps: string[]; step: number } | undefined>(undefined);
  readonly savingFails = signal(false);
  readonly notice = signal<string | undefined>(undefined);

  private readonly pools = new Map<EngineId, WorkerPool>();
  /** What each engine last showed in this tab. */
  private readonly lastShown = new Map<EngineId, Draft>();
  private stopSaving?: () => void;

  /** A new visitor sees the first of `engines`. */
  constructor(readonly engines: Listing[]) {}

  /** Opens the first that there is of: the link, this tab's document, the latest saved one, the first screen. */
  async start() {
    addEventListener("hashchange", () => this.openLink());
    addEventListener("beforeunload", (event) => this.savingFails.value && event.preventDefault());
    if (await this.openLink()) return;
    const draft = [draftOfTab(), ...savedDrafts()].find((draft) => draft && this.listing(draft.job.engine));
    if (draft) return this.load(draft.job.engine, draft);
    this.atHome.value = true;
    this.anyPool().warmUp();
  }

  savedDrafts(id: EngineId) {
    return savedDrafts().filter((draft) => draft.job.engine === id);
  }

  /** Opens what the engine last showed, or its first example. */
  async switchTo(id: EngineId) {
    if (id === this.bench.value?.engine.id) this.atHome.value = false;
    else if (this.leave()) await this.load(id, this.lastShown.get(id) ?? this.savedDrafts(id)[0]);
  }

  async openFirstExample() {
    if (this.leave()) await this.load(this.engines[0]?.id, undefined);
  }

  openCase(engine: Engine, opened: Case) {
    return this.leave() ? this.show(engine, draftOf(engine, opened)) : undefined;
  }

  hasLesson(id: EngineId) {
    return id in lessons;
  }

  /** Opens the example that the lesson begins with. */
  async startLesson(engine: Engine) {
    try {
      const steps = (await lessons[engine.id]?.()) ?? [];
      const first = /data-example="(.*?)"/.exec(steps.join(""))?.[1];
      const example = engine.examples.find(({ entry }) => entry === first) ?? engine.examples[0] ?? engine.blank;
      if (this.openCase(engine, example)) this.lesson.value = { engine: engine.id, steps, step: 0 };
    } catch (error) {
      this.notice.value = `The lesson could not be loaded (${messageOf(error)}).`;
    }
  }

  async openDraft(draft: Draft) {
    if (this.leave()) await this.load(draft.job.engine, draft);
  }

  /** Returns to the document that the open one was derived from. */
  back() {
    const parent = this.parents.value.at(-1);
    if (parent && this.leave()) this.attach(parent, this.parents.value.slice(0, -1));
  }

  /** The address that reproduces the open document and its task. */
  async link(bench: Bench) {
    const fragment = await bench.pool.call("encodeLink", bench.linked());
    return new URL(location.pathname + fragment, location.href).href;
  }

  /**
   * A job from outside as the engines read it, with defaults for what it leaves out. Rejects with a message.
   * It comes back without files, since it goes by way of a link, which may not hold them.
   */
  async checked(job: Task & { limits: Limits }) {
    return this.anyPool().call("decodeLink", await this.anyPool().call("encodeLink", { ...job, files: [] }));
  }

  /** Opens and runs the case in the address bar, if there is one. */
  private async openLink() {
    const link = location.hash;
    if (!link) return false;
    if (!this.mayLeave()) {
      forgetLink();
      return false;
    }
    try {
      const likely = this.listing(await likelyEngine(link));
      const listing = likely ?? this.listing(await this.anyPool().call("linkEngine", link));
      if (!listing) throw new Error("This link is for an engine that this version of smallscope does not have.");
      const [engine, job] = await Promise.all([listing.load(), this.pool(listing.id).call("decodeLink", link)]);
      this.notice.value = undefined;
      this.show(engine, newDraft(job)).runAsLinked(job.view);
      return true;
    } catch (error) {
      this.notice.value = messageOf(error);
      return false;
    }
  }

  private async load(id: EngineId | undefined, draft: Draft | undefined) {
    try {
      const engine = await this.listing(id)?.load();
      if (!engine) throw new Error("this build has no such engine");
      this.show(engine, draft ? upToDate(draft) : draftOf(engine, engine.examples[0] ?? engine.blank));
    } catch (error) {
      this.notice.value = `The playground could not be loaded (${messageOf(error)}).`;
    }
  }

  private show(engine: Engine, draft: Draft, parents: SetAside[] = []) {
    const bench: Bench = new Bench(forDocument(engine, draft.job.files), this.pool(engine.id), draft, {
      notify: (message) => {
        this.notice.value = message;
      },
      open: (derived) => {
        const parent = { bench, draft: this.draft.value ?? draft };
        if (this.leave()) this.show(engine, newDraft(derived), [...this.parents.value, parent]).run();
      },
    });
    this.attach({ bench, draft }, parents);
    return bench;
  }

  /** Puts a document on show, and closes all that are not among its parents. */
  private attach({ bench, draft }: SetAside, parents: SetAside[]) {
    this.stopSaving?.();
    const kept = [bench, ...parents.map((parent) => parent.bench)];
    for (const open of [this.bench.value, ...this.parents.value.map((parent) => parent.bench)]) {
      if (open && !kept.includes(open)) open.close();
    }
    for (const pool of this.pools.values()) if (pool !== bench.pool) pool.close();
    batch(() => {
      this.bench.value = bench;
      this.atHome.value = false;
      this.draft.value = unlessDeleted(draft);
      this.parents.value = parents;
      this.savingFails.value = false;
    });
    this.stopSaving = this.keepSaved(bench);
  }

  /** Saves on every keystroke, so that there is never unsaved work for a crash or a reload to lose. */
  private keepSaved(bench: Bench) {
    const state = computed(() => ({ job: bench.job.value, optionChanges: bench.optionChanges.value }));
    const opened = state.value;
    let { files } = opened.job;
    let isTouched = false;
    return state.subscribe(({ job, optionChanges }) => {
      if (!this.draft.value) return;
      let draft: Draft = { ...this.draft.value, job, otherTasks: bench.otherTasks };
      const isEdited = draft.isUnsaved || !sameFiles(job.files, files);
      files = job.files;
      isTouched ||= isEdited || optionChanges !== opened.optionChanges || job.limits !== opened.job.limits;
      if (isTouched) forgetLink();
      if (isEdited) draft = this.saveText(draft);
      else if (isTouched) saveOptions(draft);
      this.draft.value = draft;
      this.lastShown.set(job.engine, draft);
      setDraftOfTab(draft);
    });
  }

  private saveText(draft: Draft): Draft {
    try {
      const saved = saveDraft(draft);
      if (this.notice.value === NOT_SAVED) this.notice.value = undefined;
      if (saved.id !== draft.id && draft.editedAt !== null) this.notice.value = COPIED;
      this.savingFails.value = false;
      return saved;
    } catch {
      if (!this.savingFails.value) this.notice.value = NOT_SAVED;
      this.savingFails.value = true;
      return { ...draft, isUnsaved: true };
    }
  }

  private mayLeave() {
    return !this.savingFails.value || confirm("Your text could not be saved, and will be lost. Open the other anyway?");
  }

  /** Readies the page for another document, unless the user would rather stay. */
  private leave() {
    if (!this.mayLeave()) return false;
    this.notice.value = undefined;
    forgetLink();
    return true;
  }

  private listing(id: string | undefined) {
    return this.engines.find((listing) => listing.id === id);
  }

  /** For what every engine's module can do. */
  private anyPool() {
    return this.pool(this.bench.value?.engine.id ?? this.engines[0]?.id ?? "");
  }

  private pool(id: EngineId) {
    const pool = this.pools.get(id) ?? new WorkerPool(id, this.listing(id)?.wasmUrl);
    this.pools.set(id, pool);
    return pool;
  }
}

function draftOf(engine: Engine, { files, task = engine.firstTask(files) }: Case) {
  return newDraft({ ...task, files, limits: defaultLimits });
}

/** Once the page shows something else, a reload must not open the link again. */
function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
