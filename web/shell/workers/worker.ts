// The Web Worker in which an engine runs. The worker's name says which.

import type { EngineModule } from "../../generated/types";
import type { Calls, Reply, Request } from "./protocol";

type Module = EngineModule & Calls;

// The bindings are small. Firefox logs an error for a worker that is ended while it imports a script.
const modules = import.meta.glob<Module>("../../generated/*/engine.js", { eager: true });

function reply(message: Reply) {
  self.postMessage(message);
}

/** The wasm crate refuses with a plain `Error`. A panic or an exhausted stack throws a subclass. */
function isRefusal(error: unknown): error is Error {
  return error instanceof Error && error.constructor === Error;
}

async function serve(engine: Module | undefined) {
  if (!engine) throw new Error(`this build has no engine called ${self.name}`);
  // Chromium now and then aborts the download when several workers start together, so it gets a second try.
  const { memory } = await engine.default().catch(() => engine.default());
  self.onmessage = ({ data }: MessageEvent<Request>) => {
    try {
      const call: (argument: never) => unknown = engine[data.name];
      reply({ answer: call(data.argument as never), memoryBytes: memory.buffer.byteLength });
    } catch (error) {
      reply(isRefusal(error) ? { refusal: error.message } : { crash: String(error) });
    }
  };
  reply({ answer: null, memoryBytes: memory.buffer.byteLength });
}

serve(modules[`../../generated/${self.name}/engine.js`]).catch((error) => reply({ crash: String(error) }));
