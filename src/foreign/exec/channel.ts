import { Excerpt } from "../../foundations/process/excerpt.ts";
import type { Secrets, StreamRedactor } from "../../foundations/secrets/secrets.ts";

/** A command's stdout or stderr. Secrets are masked first, so that the cut of a long text cannot leave half of one. */
export class Channel {
  total = 0;
  readonly #excerpt = new Excerpt();
  readonly #redactor: StreamRedactor;

  constructor(secrets: Secrets) {
    this.#redactor = secrets.stream();
  }

  push(chunk: Buffer): void {
    this.total += chunk.length;
    this.#excerpt.push(this.#redactor.push(chunk));
  }

  text(): string {
    this.#excerpt.push(this.#redactor.drain());
    return this.#excerpt.text();
  }
}
