// Moves restored files from their staging folder into place. restic would write them in place, half at a time.
import { chmodSync, lstatSync, renameSync, rmdirSync, type Stats, unlinkSync } from "node:fs";
import { join } from "node:path";
import { encodePath } from "sobre/files";
import { namesIn } from "./folders.ts";

const OWNER_ALL = 0o700;

/** Follows no link, so that nothing is restored through one. */
export const inspect = (path: string): Stats | undefined => lstatSync(encodePath(path), { throwIfNoEntry: false });

/** Changes whenever the file does. */
export const versionOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

/**
 * Moves what is in `from` into `to`, joining folders that both have, and yields each path that is in the way. It
 * replaces a file only if `replaceable` has it in its present version. After a crash it can simply be run again.
 */
export function* place(from: string, to: string, replaceable: ReadonlyMap<string, string>): Generator<string> {
  for (const name of namesIn(from)) {
    const staged = join(from, name);
    const path = join(to, name);
    const ours = inspect(staged) as Stats;
    const theirs = inspect(path);
    if (theirs && !theirs.isDirectory() && replaceable.get(path) === versionOf(theirs)) {
      if (ours.isDirectory()) unlinkSync(encodePath(path));
    } else if (theirs && !(theirs.isDirectory() && ours.isDirectory())) {
      // An earlier attempt placed it if it has the size and the time that restic gives it.
      if (versionOf(theirs) !== versionOf(ours)) yield path;
      continue;
    }
    // A read-only folder can be neither moved nor emptied.
    const readOnly = ours.isDirectory() && (ours.mode & OWNER_ALL) !== OWNER_ALL;
    if (readOnly) chmodSync(encodePath(staged), ours.mode | OWNER_ALL);
    if (theirs?.isDirectory()) yield* place(staged, path, replaceable);
    else {
      renameSync(encodePath(staged), encodePath(path));
      if (readOnly) chmodSync(encodePath(path), ours.mode);
    }
  }
}

/** Removes a staging folder, with its read-only folders too. */
export function discard(path: string): void {
  const stats = inspect(path);
  if (!stats) return;
  if (!stats.isDirectory()) return void unlinkSync(encodePath(path));
  chmodSync(encodePath(path), OWNER_ALL);
  for (const name of namesIn(path)) discard(join(path, name));
  rmdirSync(encodePath(path));
}
