import { visible } from "../../foundations/display/visible.ts";

// Every piece of a manifest's text enters the module through one of these.

/** A JSON value as a literal. What JSON leaves raw but a reader cannot see is escaped too. */
export const literal = (value: unknown): string => readable(JSON.stringify(value));

/** Go refuses a byte order mark anywhere in a file. */
const readable = (text: string): string => visible(text).replaceAll("\ufeff", "\\ufeff");

/** Text that cannot leave the line that it is put on. */
export const oneLine = (text: unknown): string =>
  typeof text === "string" ? readable(text.toWellFormed().replace(/\s+/g, " ").trim()) : "";

/** The name of a property. */
export const member = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name));

/** A comment of one line. No `@` is left to start a directive for the compiler. */
export function comment(text: unknown, isDeprecated = false): string[] {
  const words = [oneLine(text).replaceAll("*/", "*\\/").replaceAll("@", "&#64;"), isDeprecated ? "@deprecated" : ""];
  return words.some(Boolean) ? [`/** ${words.filter(Boolean).join(" ")} */`] : [];
}

export const block = (lines: readonly string[]): string =>
  lines.length === 0 ? "{}" : `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;

/** Hands out type names, each once. */
export class Names {
  readonly #uses: Map<string, number>;

  constructor(taken: readonly string[]) {
    this.#uses = new Map(taken.map((name) => [name, 1]));
  }

  take(...words: string[]): string {
    const pieces = words.flatMap(
      (word) =>
        word
          .normalize("NFD")
          .replace(/\p{M}/gu, "")
          .match(/[A-Za-z\d]+/g) ?? [],
    );
    const joined = pieces.map((piece) => piece.charAt(0).toUpperCase() + piece.slice(1)).join("");
    const name = /^[A-Z]/.test(joined) ? joined : `Tool${joined}`;
    const uses = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, uses);
    return uses === 1 ? name : `${name}_${uses}`;
  }
}
