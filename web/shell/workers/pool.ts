// Each call gets a worker to itself, so diagnostics never wait behind a search, and stopping a call is ending its
// worker. A spare is kept loaded, so the call after that starts at once.

import type { Answer, Argument, CallName, JobEvent, Reply, Request } from "./protocol";

/** Each worker has its own memory, so their number is capped whatever the machine. */
export const WORKERS = Math.min(navigator.hardwareConcurrency || 2, 8);

const MAX_IDLE_WORKERS = 2;

/** Wasm memory never shrinks, so a worker that has grown past this is replaced, not kept. */
const MAX_IDLE_MEMORY_BYTES = 256 << 20;

interface CallOptions {
  signal?: AbortSignal;
  onEvent?: (event: JobEvent) => void;
}

/** Works through the items in order, as many at once as there are workers. */
export async function onAllCores<T>(items: T[], work: (item: T, index: number) => Promise<void>) {
  const queue = items.entries();
  const drain = async () => {
    for (const [index, item] of queue) await work(item, index);
  };
  await Promise.all(Array.from({ length: WORKERS }, drain));
}

export class WorkerPool {
  private idle: EngineWorker[] = [];

  constructor(
    private readonly engine: string,
    wasmUrl?: string,
  ) {
    // A worker asks for its module two round trips later, and then finds it in the cache. It reports any failure.
    if (wasmUrl)
      fetch(wasmUrl)
        .then((response) => response.blob())
        .catch(() => {});
  }

  /** Rejects with a message for the user, or with the signal's reason. */
  async call<Name extends CallName>(name: Name, argument: Argument<Name>, options: CallOptions = {}) {
    const { signal, onEvent } = options;
    signal?.throwIfAborted();
    const worker = this.take();
    const end = () => worker.end(signal?.reason);
    try {
      await worker.ready;
      signal?.throwIfAborted();
      signal?.addEventListener("abort", end);
      this.warmUp();
      return (await worker.send({ name, argument }, onEvent)) as Answer<Name>;
    } finally {
      signal?.removeEventListener("abort", end);
      this.giveBack(worker);
    }
  }

  warmUp() {
    if (this.idle.length === 0) this.idle.push(new EngineWorker(this.engine));
  }

  close() {
    for (const worker of this.idle.splice(0)) worker.end();
  }

  private take() {
    this.idle = this.idle.filter((worker) => worker.alive);
    return this.idle.shift() ?? new EngineWorker(this.engine);
  }

  private giveBack(worker: EngineWorker) {
    if (!worker.alive) return;
    this.idle.unshift(worker);
    // Not at once: a search in parts is about to take its workers again.
    setTimeout(() => {
      for (const surplus of this.idle.splice(MAX_IDLE_WORKERS)) surplus.end();
    });
  }
}

/** One worker, with at most one request under way. */
class EngineWorker {
  alive = true;
  readonly ready: Promise<unknown>;
  private readonly worker: Worker;
  private pending?: { resolve(answer: unknown): void; reject(cause: unknown): void; onEvent?(event: JobEvent): void };
  private loaded = false;

  constructor(engine: string) {
    this.worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module", name: engine });
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
    this.worker.onerror = (event) => this.receive({ crash: event.message ?? "its script is missing" });
    this.ready = this.nextAnswer();
    // Nobody waits for a spare. If it fails to load, `take` passes it over.
    this.ready.catch(() => {});
  }

  send(request: Request, onEvent?: (event: JobEvent) => void) {
    this.worker.postMessage(request);
    return this.nextAnswer(onEvent);
  }

  end(cause?: unknown) {
    this.alive = false;
    this.worker.terminate();
    this.pending?.reject(cause);
    this.pending = undefined;
  }

  private nextAnswer(onEvent?: (event: JobEvent) => void) {
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject, onEvent };
    });
  }

  private receive(reply: Reply) {
    if ("crash" in reply) {
      this.end(new Error(`The engine ${this.loaded ? "crashed" : "could not be loaded"} (${reply.crash}).`));
    } else if ("refusal" in reply) {
      this.pending?.reject(new Error(reply.refusal));
    } else if ("answer" in reply) {
      this.loaded = true;
      this.pending?.resolve(reply.answer);
      if (reply.memoryBytes > MAX_IDLE_MEMORY_BYTES) this.end();
    } else {
      this.pending?.onEvent?.(reply);
    }
  }
}
