// Finds the gateway's own files among those that it serves.
import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { excerpt } from "../client/results.ts";
import { realPathOf } from "../gateway/own-files.ts";
import { tokenVariablesOf } from "./callers.ts";
import type { Settings, ToolEntry } from "./config.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|pl|php|jar)$/;
/** The search for tokens reads this many files, nearest to the top of a root first. */
const SEARCH = { files: 5000, folders: 5000, bytes: 16 * 1024, skipped: [".git", "node_modules"] };
/** A shorter token could be in any text by chance. */
const DISTINCTIVE_LENGTH = 16;

const isServed = (path: string, served: readonly string[]): boolean => served.some((root) => isWithin(path, root));

/** Gives what `look` gives, or nothing for a file that is missing or closed to the gateway, and so to its tools. */
function ifReadable<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** A file's real path, and the link that names it if there is one. It gives nothing if both are outside the roots. */
function placesOf(path: string, served: readonly string[]): string[] {
  const places = [realPathOf(path), join(realPathOf(dirname(path)), basename(path))];
  return places.some((place) => isServed(place, served)) ? places : [];
}

/** The program, script or adapter in a tool's command line. Whoever changed it could make the tool do anything. */
export function sourcesOf({ run, cwd = "." }: ToolEntry, settings: Settings, served: readonly string[]): string[] {
  const pathOf = (word: string): string => resolve(settings.cwd, cwd, word);
  function isSource(word: string, index: number): boolean {
    if (index > 0) return SCRIPT.test(word) || run[index - 1] === "wrap";
    // An interpreter, such as the one that a virtual environment links to, is needed by other programs too.
    const program = realPathOf(pathOf(word));
    return word.includes("/") && program !== process.execPath && isServed(program, served);
  }
  return run
    .filter(isSource)
    .map(pathOf)
    .filter((path) => ifReadable(() => statSync(path).isFile()))
    .flatMap((path) => placesOf(path, served));
}

function* filesUnder(roots: readonly string[]): Generator<string> {
  const folders = new Set(roots);
  let left = SEARCH.files;
  for (const folder of folders) {
    const entries: Dirent[] = ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isOpen = entry.isDirectory() && !SEARCH.skipped.includes(entry.name) && !/^\/(?:proc|sys|dev)$/.test(path);
      if (isOpen && folders.size < SEARCH.folders) folders.add(path);
      if (!entry.isFile()) continue;
      if (left-- === 0) return;
      yield path;
    }
  }
}

/** Tokens come from variables, so only its content shows that a file is where one is kept. */
function tokenFilesIn(folders: readonly string[], variables: readonly string[]): string[] {
  const tokens = variables.flatMap((name) => {
    const token = process.env[name]?.trim();
    return token ? { name, token } : [];
  });
  function holdsToken(path: string): boolean {
    const text = ifReadable(() => (statSync(path).size <= SEARCH.bytes ? readFileSync(path, "utf8") : "")) ?? "";
    return tokens.some(({ name, token }) => {
      if (token.length >= DISTINCTIVE_LENGTH) return text.includes(token);
      return text.trim() === token || text.split("\n").some((line) => line.includes(name) && line.includes(token));
    });
  }
  return tokens.length === 0 ? [] : [...filesUnder(folders)].filter(holdsToken);
}

/** `served` holds the real paths of every caller's roots, and of the shell's. */
export function ownFilesOf(settings: Settings, configFile: string | undefined, served: readonly string[]): string[] {
  const { cwd, audit, hide, tools } = settings;
  const missing = hide.find((path) => !existsSync(resolve(cwd, path)));
  if (missing !== undefined)
    throw failure("INVALID_ARGUMENTS", "There is no {path} to hide.", { values: { path: excerpt(missing) } });
  const config = configFile === undefined ? [] : [resolve(configFile)];
  const named = [...config, ...[audit ?? [], hide].flat().map((path) => resolve(cwd, path))].flatMap((path) =>
    placesOf(path, served),
  );
  const likeliest = [realPathOf(cwd), ...named.map((path) => dirname(path))].filter((path) => isServed(path, served));
  const found = [
    ...named,
    ...tools.flatMap((tool) => sourcesOf(tool, settings, served)),
    ...tokenFilesIn([...likeliest, ...served], tokenVariablesOf(settings)),
  ];
  return [...new Set(found)];
}
