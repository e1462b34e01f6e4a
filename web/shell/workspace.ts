import lessons from "virtual:lessons";
import { batch, computed, signal } from "@preact/signals";
import { isAnswerTo } from "../exercise/brief";
import { forDocument } from "../exercise/engine";
import { defaultLimits } from "../generated/defaults";
import type { Limits, Task } from "../generated/types";
import { Bench } from "./bench";
import type { Case, Engine, EngineId, Listing } from "./engine";
import { messageOf } from "./format";
import { sameFiles } from "./jobs";
import { bareLink, likelyEngine } from "./links";
import { currentPlace, followsParent, forgetLink, notePlace, type Place, pushPlace } from "./places";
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

/** A document that is not on show. After a reload it has no bench. */
interface SetAside {
  bench?: Bench;
  draft: Draft;
}

export interface Lesson {
  engine: EngineId;
  steps: string[];
  step: number;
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
  readonly lesson = signal<Lesson | undefined>(undefined);
  /** The link that the open document came from. */
  readonly openedLink = signal<string | undefined>(undefined);
  /** The student's latest answer to the exercise that a link has just opened. */
  readonly savedAnswer = signal<Draft | undefined>(undefined);
  readonly savingFails = signal(false);
  readonly notice = signal<string | undefined>(undefined);

  private readonly pools = new Map<EngineId, WorkerPool>();
  /** What each engine last showed in this tab. */
  private readonly lastShown = new Map<EngineId, Draft>();
  private stopSaving?: () => void;

  /** A new visitor sees the first of `engines`. */
  constructor(readonly engines: Listing[]) {}

  /** Opens the first that there is of: the link, what this tab showed, the latest saved document, the first screen. */
  async start() {
    addEventListener("popstate", () => this.arrive());
    addEventListener("beforeunload", (event) => this.savingFails.value && event.preventDefault());
    const place = currentPlace();
    await this.resume(place);
    if (await this.openLink()) return;
    const tabs = draftOfTab();
    const placed = place?.drafts.at(-1);
    const candidates = place?.isHome ? [] : [placed?.id === tabs?.id ? tabs : placed, tabs, ...savedDrafts()];
    const draft = candidates.find((draft) => draft && this.listing(draft.job.engine));
    if (draft) return this.load(draft.job.engine, draft, this.parentsAt(place));
    this.showHome();
    this.anyPool().warmUp();
  }

  goHome() {
    if (this.atHome.value) return;
    this.turnPage();
    this.lesson.value = undefined;
    this.showHome();
  }

  savedDrafts(id: EngineId) {
    return savedDrafts().filter((draft) => draft.job.engine === id);
  }

  /** Opens what the engine last showed, or its first example. */
  async switchTo(id: EngineId) {
    if (id !== this.bench.value?.engine.id) {
      if (this.leave()) await this.load(id, this.lastShown.get(id) ?? this.savedDrafts(id)[0]);
    } else if (this.atHome.value) {
      this.turnPage();
      this.atHome.value = false;
      this.notePlace();
    }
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
      if (this.openCase(engine, example)) this.setLesson({ engine: engine.id, steps, step: 0 });
    } catch (error) {
      this.notice.value = `The lesson could not be loaded (${messageOf(error)}).`;
    }
  }

  setLesson(lesson: Lesson | undefined) {
    this.lesson.value = lesson;
    this.notePlace();
  }

  /** Opens and runs a link, as if it had been typed into the address bar. */
  async follow(link: string) {
    this.turnPage({ link });
    await this.arrive();
  }

  async openDraft(draft: Draft) {
    if (this.leave()) await this.load(draft.job.engine, draft);
  }

  /** Returns to the document that the open one was derived from. */
  async back() {
    const parent = this.parents.value.at(-1);
    if (followsParent()) history.back();
    else if (parent && this.leave()) await this.reopen(parent, this.parents.value.slice(0, -1));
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

  /** Shows what an entry of the tab's history has, once the browser has moved to it. */
  private async arrive() {
    const place = currentPlace();
    const last = place?.isHome ? undefined : place?.drafts.at(-1);
    const wanted = last && this.setAside(last);
    if (place) await this.resume(place);
    if (!wanted?.bench && (await this.openLink())) return;
    if (place?.isHome) this.showHome();
    else if (!wanted) this.notePlace();
    else if (wanted.bench === this.bench.value || this.mayLeave()) await this.reopen(wanted, this.parentsAt(place));
    else {
      pushPlace();
      this.notePlace();
    }
  }

  /** Takes up what a place has beside its documents. */
  private async resume(place: Place | undefined) {
    const steps = place?.lesson && (await lessons[place.lesson.engine]?.().catch(() => undefined));
    this.lesson.value = place?.lesson && steps && { ...place.lesson, steps };
    this.openedLink.value = place?.link;
  }

  /** A document of a place: as it is open, or else as this tab last had it. */
  private setAside(draft: Draft): SetAside {
    const open = [...this.parents.value, { bench: this.bench.value, draft: this.draft.value ?? draft }];
    const last = this.lastShown.get(draft.job.engine);
    return open.find((each) => each.draft.id === draft.id) ?? { draft: last?.id === draft.id ? last : draft };
  }

  private parentsAt(place: Place | undefined) {
    return place?.drafts.slice(0, -1).map((draft) => this.setAside(draft)) ?? [];
  }

  private async reopen({ bench, draft }: SetAside, parents: SetAside[]) {
    if (bench) this.attach(bench, draft, parents);
    else await this.load(draft.job.engine, draft, parents);
  }

  private showHome() {
    this.atHome.value = true;
    this.openedLink.value = undefined;
    this.notePlace();
  }

  private notePlace() {
    const isHome = this.atHome.value;
    const drafts = [...this.parents.value.map(({ draft }) => draft), this.draft.value ?? []].flat();
    const lesson = this.lesson.value && { engine: this.lesson.value.engine, step: this.lesson.value.step };
    notePlace({ isHome, drafts: isHome ? [] : drafts, lesson, link: this.openedLink.value });
  }

  /** Leaves what is on show in the tab's history, and starts the next entry. */
  private turnPage(next?: Parameters<typeof pushPlace>[0]) {
    this.notePlace();
    pushPlace(next);
    this.openedLink.value = undefined;
  }

  /** Opens and runs the case in the address bar, if there is one. */
  private async openLink() {
    const link = bareLink(location.hash);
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
      this.openedLink.value = link;
      this.show(engine, newDraft(job)).runAsLinked(job.view);
      this.savedAnswer.value = savedDrafts().find((draft) => isAnswerTo(job.files, draft.job.files));
      return true;
    } catch (error) {
      this.notice.value = messageOf(error);
      return false;
    }
  }

  private async load(id: EngineId | undefined, draft: Draft | undefined, parents: SetAside[] = []) {
    try {
      const engine = await this.listing(id)?.load();
      if (!engine) throw new Error("this build has no such engine");
      this.show(engine, draft ? upToDate(draft) : draftOf(engine, engine.examples[0] ?? engine.blank), parents);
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
        if (this.leave({ followsParent: true }))
          this.show(engine, newDraft(derived), [...this.parents.value, parent]).run();
      },
    });
    this.attach(bench, draft, parents);
    return bench;
  }

  /** Puts a document on show, and closes all that are not among its parents. */
  private attach(bench: Bench, draft: Draft, parents: SetAside[]) {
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
      this.savedAnswer.value = undefined;
    });
    this.stopSaving = this.keepSaved(bench);
    this.notePlace();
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
      const isCopied = draft.id !== this.draft.value.id;
      this.draft.value = draft;
      if (isCopied) this.notePlace();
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
  private leave(next?: Parameters<typeof pushPlace>[0]) {
    if (!this.mayLeave()) return false;
    this.notice.value = undefined;
    this.turnPage(next);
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
