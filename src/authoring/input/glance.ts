import type { Format } from "../../foundations/contract/envelope.ts";
import { standardFlagsOf, type ToolFlags } from "../../foundations/contract/flags.ts";
import { readWords, withLongStandardFlags } from "../../foundations/flags/words.ts";
import type { RunOptions } from "../run/options.ts";
import { booleanIn } from "./values.ts";

export interface Glance {
  options: RunOptions;
  has(flag: string): boolean;
}

/** Spells out the short forms that mean the same for every command. */
export function withCommonFlags(argv: readonly string[], { shortFlags }: ToolFlags): readonly string[] {
  if (!shortFlags) return argv;
  const standard = standardFlagsOf(undefined, { shortFlags }).filter(({ name }) => shortFlags[name]);
  return withLongStandardFlags(argv, readWords(argv, { own: [], standard }));
}

/**
 * Reads the long flags that decide how to answer, before anything can fail. No parser is needed: a value that starts
 * with two dashes is only ever given as `--flag=--x`, so every word that looks like a long flag before `--` is one.
 */
export function glance(argv: readonly string[]): Glance {
  const words = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const has = (flag: string): boolean =>
    words.some(
      (word) =>
        word === `--${flag}` || (word.startsWith(`--${flag}=`) && booleanIn(word.slice(flag.length + 3)) !== false),
    );
  const valuesOf = (flag: string): string[] =>
    words.flatMap((word, index) => {
      if (word === `--${flag}`) return words[index + 1] ?? "";
      return word.startsWith(`--${flag}=`) ? word.slice(flag.length + 3) : [];
    });
  // Whoever names a format that does not exist is told so in an envelope: they were not asking for text.
  const machine = [...valuesOf("format"), ...(has("json") ? ["json"] : [])].find((format) => format !== "text");
  const format: Format = machine === undefined ? "text" : machine === "ndjson" ? "ndjson" : "json";
  return {
    has,
    options: { format, quiet: has("quiet"), debug: has("debug"), noColor: has("no-color"), lang: valuesOf("lang")[0] },
  };
}
