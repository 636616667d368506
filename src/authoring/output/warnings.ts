import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Translate } from "../text/translate.ts";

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
