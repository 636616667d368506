// Extra processes of a tool, for calls that need other variables than the usual ones, or a sandbox around the tool.
import type { Backend, Changes } from "./backend.ts";

interface Way {
  /** How to start the processes. */
  changes(): Changes;
  /** It is asked on every call. A new answer says that the running processes are out of date. */
  stamp?(): string;
}

interface Running {
  stamp: string | undefined;
  backend: Backend;
  calls: Set<Promise<unknown>>;
}

export class Detours {
  readonly #running = new Map<string, Running>();
  readonly #retiring = new Set<Promise<void>>();

  /** `usual` must have `reopen`. Calls with the same `name` share processes, which start with the first of them. */
  to(usual: Backend, name: string, way: Way): Backend {
    const send: Backend["send"] = (...call) => {
      const { backend, calls } = this.#current(usual, usual.identity + name, way);
      const answer = backend.send(...call);
      calls.add(answer);
      return answer.finally(() => calls.delete(answer));
    };
    return { ...usual, send };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#retiring, ...[...this.#running.values()].map(({ backend }) => backend.close())]);
  }

  #current(usual: Backend, key: string, way: Way): Running {
    const stamp = way.stamp?.();
    const earlier = this.#running.get(key);
    if (earlier && earlier.stamp === stamp) return earlier;
    const running: Running = { stamp, backend: usual.reopen?.(way.changes()) as Backend, calls: new Set() };
    this.#running.set(key, running);
    if (earlier) this.#retire(earlier);
    return running;
  }

  #retire({ backend, calls }: Running): void {
    const closed: Promise<void> = Promise.allSettled(calls)
      .then(() => backend.close())
      .finally(() => this.#retiring.delete(closed));
    this.#retiring.add(closed);
  }
}
