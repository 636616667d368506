import type { Format } from "../../foundations/contract/envelope.ts";
import type { RunOptions } from "../run/options.ts";
import { saysNo } from "./values.ts";

export interface Glance {
  options: RunOptions;
  has(flag: string): boolean;
}

/**
 * Reads the flags that decide how to answer, before anything can fail. No parser is needed: a value that starts with a
 * dash is only ever given as `--flag=-x`, so every word that looks like a flag before `--` is one.
 */
export function glance(argv: readonly string[]): Glance {
  const words = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const has = (flag: string): boolean =>
    words.some(
      (word) =>
        word === `--${flag}` ||
        (word.startsWith(`--${flag}=`) && !saysNo(word.slice(flag.length + 3))) ||
        (flag === "help" && word === "-h"),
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
