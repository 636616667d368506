import type { MessageValues } from "../../foundations/contract/failure.ts";
import { type Description, mistakeIn, type Path } from "../description/read.ts";

/** What is wrong at a path of an adapter, before its line is looked up. */
class Mistake extends Error {
  readonly path: Path;
  readonly values: MessageValues | undefined;

  constructor(path: Path, message: string, values: MessageValues | undefined) {
    super(message);
    this.path = path;
    this.values = values;
  }
}

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], root);

/** A place in an adapter, at which a mistake can be reported. */
export class Place {
  readonly #description: Description;
  readonly #path: Path;

  constructor(description: Description, path: Path = []) {
    this.#description = description;
    this.#path = path;
  }

  at(...steps: Path): Place {
    return new Place(this.#description, [...this.#path, ...steps]);
  }

  /** An error to throw inside `naming`, which fills the `{place}` in its message with the file and the line. */
  mistake(message: string, values?: MessageValues): Error {
    return new Mistake(this.#path, message, values);
  }

  /** Runs `make`, and reports an error that it throws as a mistake at this place in the adapter. */
  attempt<Result>(make: () => Result): Result {
    try {
      return make();
    } catch (error) {
      if (error instanceof Mistake) throw error;
      throw this.mistake("{place}: {reason}", { reason: (error as Error).message });
    }
  }

  /** The value here as text. YAML reads `0755` and `1.10` as numbers, and a program must get them as they were typed. */
  text(value: string | number | boolean): string {
    return typeof value === "string" ? value : String(valueAt(this.#description.asTyped?.(), this.#path) ?? value);
  }

  /** Runs `work`, and turns a mistake that it throws into an error that names the file and the line. */
  async naming<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      const { file, lineOf } = this.#description;
      throw mistakeIn(file, await lineOf?.(error.path), error.message, error.values);
    }
  }
}
