import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Translate } from "../text/translate.ts";

export const REDACTED = {
  type: "warning",
  code: "REDACTED",
  message: "Part of the result matched a secret, and was replaced by [redacted].",
} as const;

export const ITEM_TOO_LATE = {
  type: "warning",
  code: "ITEM_TOO_LATE",
  message: "The command emitted an item after it had returned. That item is missing.",
} as const;

/** The warnings that the envelope and stderr get: the first ones, and a count of the rest. */
export class Warnings {
  readonly #kept: string[] = [];
  #more = 0;

  /** Gives false for a line that is only counted. */
  keep(line: string): boolean {
    if (this.#kept.length < LIMITS.warnings) this.#kept.push(line);
    else this.#more++;
    return this.#more === 0;
  }

  rest(translate: Translate): string | undefined {
    if (this.#more === 0) return undefined;
    return `MORE_WARNINGS: ${translate("{count} more are not shown.", { count: this.#more })}`;
  }

  lines(translate: Translate): string[] {
    return this.#kept.concat(this.rest(translate) ?? []);
  }
}
