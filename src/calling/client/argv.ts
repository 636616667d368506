export type Flags = Readonly<Record<string, string | boolean | undefined>>;

const FORMAT = /^(?:text|json|ndjson)$/;

function flagsEnd(argv: readonly string[]): number {
  const end = argv.indexOf("--", 1);
  return end < 0 ? argv.length : end;
}

export const beforeDoubleDash = (argv: readonly string[]): string[] => argv.slice(0, flagsEnd(argv));

/** The value that a command line gives to a flag. */
export function flagValue(argv: readonly string[], name: string): string | undefined {
  const flag = `--${name}`;
  for (let at = flagsEnd(argv) - 1; at > 0; at--) {
    const word = argv[at] as string;
    if (word === flag) return at + 1 < flagsEnd(argv) ? argv[at + 1] : undefined;
    if (word[flag.length] === "=" && word.startsWith(flag)) return word.slice(flag.length + 1);
  }
  return undefined;
}

/** Adds words where they still count as flags and commands: before any `--`. */
export function withWords(argv: readonly string[], words: readonly string[]): string[] {
  const end = flagsEnd(argv);
  return end === argv.length ? [...argv, ...words] : argv.toSpliced(end, 0, ...words);
}

/** Adds the flags that are set, spelled so that no value can be read as another flag. */
export function withFlags(argv: readonly string[], flags: Flags): string[] {
  const words: string[] = [];
  for (const name in flags) {
    const value = flags[name];
    if (typeof value !== "string") {
      if (value) words.push(`--${name}`);
    } else if (/^-./s.test(value)) words.push(`--${name}=${value}`);
    else words.push(`--${name}`, value);
  }
  return withWords(argv, words);
}

export function withoutFormat(argv: readonly string[]): string[] {
  const end = flagsEnd(argv);
  const startsPair = (at: number): boolean => argv[at] === "--format" && FORMAT.test(argv[at + 1] ?? "");
  const namesFormat = (word: string, at: number): boolean =>
    word === "--json" ||
    (word.startsWith("--format=") && FORMAT.test(word.slice("--format=".length))) ||
    startsPair(at) ||
    startsPair(at - 1);
  return argv.filter((word, at) => at === 0 || at >= end || !namesFormat(word, at));
}

const mayNameFormat = (word: string): boolean => word === "--json" || word.startsWith("--format");

/** Asks for a format in place of any that the command line names. */
export const withFormat = (argv: readonly string[], format: "json" | "ndjson"): string[] =>
  withWords(argv.some(mayNameFormat) ? withoutFormat(argv) : argv, ["--format", format]);
