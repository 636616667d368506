// Runs happen in a copy of the fixture, so the paths in the caller's command line have to be made to work from there.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isProgram } from "../../foundations/process/programs.ts";
import { type Fixture, within } from "./fixture.ts";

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
  /** Words that could be a subcommand or a file of the caller's. Each stays as typed, and each copy links to the file. */
  links: Map<string, string>;
}

function packageProgram(name: string, folder = process.cwd()): string | undefined {
  const path = join(folder, "node_modules/.bin", name);
  if (isProgram(path)) return path;
  return dirname(folder) === folder ? undefined : packageProgram(name, dirname(folder));
}

function operandOf(words: readonly string[], { root, entries }: Fixture): string | undefined {
  const last = words.at(-1) ?? "";
  if (words.length < 2 || isAbsolute(last) || SCRIPT.test(last)) return undefined;
  const named = join(root, last).replace(/\/$/, "");
  return entries.some(({ path }) => join(root, path) === named) ? last : undefined;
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
    // A script is run where it is, so that it finds its libraries.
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
  const operand = fixture && first < words.length - 1 ? operandOf(words, fixture) : undefined;
  const name = basename(given.slice(0, first + 1).findLast((word) => SCRIPT.test(word)) ?? given[0] ?? "");
  return { words, name, operand, links };
}
