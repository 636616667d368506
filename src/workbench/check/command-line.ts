// Runs happen in a copy of the fixture, so the paths in the caller's command line have to be made to work from there.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { type Fixture, within } from "./fixture.ts";
import { attempt } from "./tree.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|pyz?|rb|(?:ba|z)?sh|pl|php|lua|jar|dll|exe|ps1|r)$/i;

/** To any other program, such as a formatter, a script is data. */
const INTERPRETER =
  /^(?:node|tsx|deno|bun|python|pypy|ruby|(?:ba|da|z)?sh|perl|php|lua|java|dotnet|pwsh|Rscript)[\d.]*$/;

export interface CommandLine {
  words: string[];
  /** The script's name if there is one, since `python3` would not tell tools apart. */
  name: string;
  /** The last word, if it is a file or folder of the fixture that the tool works on. */
  operand: string | undefined;
  /** Bare words that may be a subcommand or a folder of the caller's. They stay as they are, and get a link. */
  links: Map<string, string>;
}

const isProgram = (path: string): boolean => {
  const stats = attempt(() => statSync(path));
  return Boolean(stats?.isFile() && stats.mode & 0o111);
};

function packageProgram(name: string, folder = process.cwd()): string | undefined {
  const path = join(folder, "node_modules/.bin", name);
  return isProgram(path) ? path : dirname(folder) === folder ? undefined : packageProgram(name, dirname(folder));
}

export function resolveCommandLine(command: readonly string[], fixture: Fixture | undefined): CommandLine {
  // Away from the project, npx would not find the project's program and would fetch a namesake from the registry.
  const local = command[0] === "npx" && command[1] ? packageProgram(command[1]) : undefined;
  const given = command.slice(local ? 1 : 0);
  const links = new Map<string, string>();
  const interprets = INTERPRETER.test(basename(given[0] ?? ""));
  const first = interprets ? given.findIndex((word, index) => index > 0 && !word.startsWith("-")) : 0;

  const relocate = (path: string, mayBeScript: boolean): string => {
    const original = resolve(path);
    if (path === "" || !existsSync(original)) return path;
    // A script stays among its own libraries.
    if (mayBeScript && (SCRIPT.test(path) || isProgram(original))) return original;
    if (fixture) {
      const copy = join(fixture.root, path);
      if (!isAbsolute(path) && within(fixture.root, copy) && existsSync(copy)) return path;
      const inside = within(fixture.root, realpathSync(original));
      if (inside) return inside;
    }
    if (/[./]/.test(path)) return original;
    links.set(path, original);
    return path;
  };

  const words = given.map((word, index) => {
    if (index === 0) return local ?? (word.includes("/") && existsSync(word) ? resolve(word) : word);
    const [, flag, value = ""] = /^(-[^=]+=)(.*)$/s.exec(word) ?? [];
    if (flag) return flag + relocate(value, false);
    // `node --import ./hook.js tool.js` has two scripts.
    const script = index === first || (first > 1 && index === first + 1 && SCRIPT.test(given[first] ?? ""));
    return word.startsWith("-") ? word : relocate(word, script);
  });
  const last = words.at(-1) ?? "";
  const copy = fixture && words.length > 1 && !isAbsolute(last) ? join(fixture.root, last) : "";
  const isData =
    fixture?.entries.some(({ path }) => copy.replace(/\/$/, "") === join(fixture.root, path)) &&
    first < words.length - 1 &&
    !SCRIPT.test(last);
  const name = basename(given.slice(0, first + 1).findLast((word) => SCRIPT.test(word)) ?? given[0] ?? "");
  return { words, name, operand: isData ? last : undefined, links };
}

/** Inside the sandbox, a missing program would only be a shell's exit code. */
export function canStart({ words: [program = ""] }: CommandLine, path = ""): boolean {
  const folders = program.includes("/") ? [""] : path.split(delimiter);
  return folders.some((folder) => isProgram(resolve(folder, program)));
}
