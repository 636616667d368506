import type { Overseen } from "../run/host.ts";
import { currentCall } from "./isolation.ts";

/** Output that is not the framework's own, on its way to stderr. */
export class StrayOutput {
  readonly #run: Overseen;
  readonly #write: (chunk: Uint8Array) => void;
  /** What is printed before the input has been read waits until every secret in it is known. */
  #waiting: Buffer[] | undefined = [];

  constructor(run: Overseen, write: (chunk: Uint8Array) => void) {
    this.#run = run;
    this.#write = write;
  }

  readonly receive = (chunk: Buffer): void => {
    if (this.#run.options.quiet || chunk.length === 0) return;
    if (this.#waiting) return void this.#waiting.push(Buffer.from(chunk));
    this.#run.output.clear();
    const call = currentCall();
    // Calls share this channel, so nothing can be held back for one of them alone.
    const own = call?.secrets.any ? Buffer.from(call.secrets.redact(chunk.toString())) : chunk;
    this.#write(this.#run.secrets.redactChunk(own));
  };

  /** Whether a child's output must come through here instead of going straight to stderr. */
  get filters(): boolean {
    return this.#run.options.quiet || (currentCall() ?? this.#run).secrets.any;
  }

  release(): void {
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const chunk of waiting) this.receive(chunk);
  }

  drain(): void {
    this.release();
    this.#write(this.#run.secrets.drain());
  }
}
