// Which locks exclude each other. An absolute path covers what is inside it, and any other name covers itself.
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { MASK } from "../../foundations/contract/revealed.ts";
import { escapeRegExp } from "../../foundations/secrets/secrets.ts";
import { realPath } from "./identity.ts";
import type { Touched } from "./steps.ts";
import type { Locks } from "./store.ts";

/** Past this many paths, a plan locks the folders that they are in. */
const MOST_PATHS = 1000;

function* selfAndAbove(name: string): Generator<string> {
  yield name;
  for (let path = name; isAbsolute(path) && dirname(path) !== path; ) {
    path = dirname(path);
    yield path;
  }
}

/** The mask that replaced a secret in a name matches any text. */
const patternOf = (name: string): RegExp => new RegExp(`^${name.split(MASK).map(escapeRegExp).join(".+")}$`, "s");

/** The first of `names` that one of `others` covers. */
function firstCovered(names: readonly string[], others: readonly string[]): string | undefined {
  const exact = new Set(others);
  const patterns = others.filter((other) => other.includes(MASK)).map(patternOf);
  const covers = (place: string): boolean => exact.has(place) || patterns.some((pattern) => pattern.test(place));
  return names.find((name) => [...selfAndAbove(name)].some(covers));
}

/** A name that both runs need and may not share. */
export function findClash(ours: Locks, theirs: Locks): string | undefined {
  const overlap = (a: readonly string[], b: readonly string[]): string | undefined =>
    firstCovered(a, b) ?? firstCovered(b, a);
  return overlap(ours.changes, [...theirs.changes, ...theirs.reads]) ?? overlap(ours.reads, theirs.changes);
}

/** A lock's name with no secret in it. A path is widened to the folder above its secret. */
export function concealLock(name: string, redact: (text: string) => string): string {
  const redacted = redact(name);
  if (redacted === name || !isAbsolute(name)) return redacted;
  return [...selfAndAbove(name)].find((path) => redact(path) === path) ?? sep;
}

/** Gathers any number of paths, however they are spelled, into a few that cover them all. */
class PathCover {
  readonly #realFolders = new Map<string, string>();
  readonly #paths = new Set<string>();

  add(given: string): void {
    const folder = this.#realFolders.get(dirname(given)) ?? realPath(dirname(given));
    this.#realFolders.set(dirname(given), folder);
    if (this.#paths.size <= MOST_PATHS) this.#paths.add(resolve(join(folder, basename(given))));
  }

  list(): string[] {
    // A step may act on a link or on what it leads to.
    if (this.#paths.size <= MOST_PATHS) return [...new Set([...this.#paths].flatMap((path) => [path, realPath(path)]))];
    let folders = [...new Set(this.#realFolders.values())];
    const deepest = folders.reduce((most, folder) => Math.max(most, folder.split(sep).length), 0);
    for (let depth = deepest - 1; folders.length > MOST_PATHS; depth--) {
      folders = [...new Set(folders.map((folder) => folder.split(sep, depth).join(sep) || sep))];
    }
    return folders;
  }
}

/** What a command's `lock` named, with the paths that its steps touch. */
export function locksFor(
  resources: readonly string[],
  steps: readonly unknown[],
  touches: ((step: unknown) => Touched) | undefined,
): Locks {
  if (!touches) return { changes: resources, reads: [] };
  const changes = new PathCover();
  const reads = new PathCover();
  for (const step of steps) {
    const touched = touches(step);
    for (const path of touched.changes ?? []) changes.add(path);
    for (const path of touched.reads ?? []) reads.add(path);
  }
  return { changes: [...resources, ...changes.list()], reads: reads.list() };
}
