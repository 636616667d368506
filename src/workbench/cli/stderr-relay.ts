import type { Envelope } from "../../foundations/contract/envelope.ts";

/** Passes a tool's stderr on, except for a last line that states the error which this run will state itself. */
export class StderrRelay {
  #held: string | undefined;
  readonly #log: (line: string) => void;

  /** With `dropsWarnings`, the reader has the envelope too, which holds them. */
  constructor(log: (line: string) => void, dropsWarnings: boolean) {
    this.#log = (line) => (dropsWarnings && /^warning: [A-Z\d_]+: /.test(line) ? undefined : log(line));
  }

  push(line: string): void {
    if (this.#held !== undefined) this.#log(this.#held);
    this.#held = /^error: [A-Z\d_]+: /.test(line) ? line : undefined;
    if (this.#held === undefined) this.#log(line);
  }

  end(error: Envelope["error"]): void {
    const repeated = error && `error: ${error.code}: ${error.message}`;
    if (this.#held !== undefined && this.#held !== repeated) this.#log(this.#held);
  }
}
