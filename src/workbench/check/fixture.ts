import * as fs from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import { copyFile } from "../../foundations/disk/holes.ts";
import { asBytes, at, attempt, type Entry, walk } from "./tree.ts";

/** Every run gets a copy, so a fixture has to be small. */
const MAX = { entries: 20_000, mebibytes: 256 };

/** The way from `folder` down to `path`, if it lies there. */
export function within(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way === ".." || way.startsWith("../") || isAbsolute(way) ? undefined : way || ".";
}

/** The folder that examples run in. It is only ever read. */
export class Fixture {
  readonly root: string;
  readonly entries: Entry[] = [];

  constructor(folder: string) {
    const values = { folder, ...MAX };
    if (!attempt(() => fs.statSync(folder).isDirectory())) {
      throw failure("INVALID_ARGUMENTS", "The fixture {folder} is not a folder.", { values });
    }
    this.root = fs.realpathSync(folder);
    let bytes = 0;
    for (const entry of walk(this.root)) {
      bytes += entry.stats.size;
      if (this.entries.push(entry) > MAX.entries || bytes > MAX.mebibytes * 2 ** 20) {
        const message = "The fixture {folder} holds more than {entries} entries or {mebibytes} MiB.";
        throw failure("INPUT_TOO_LARGE", message, { values, hint: "Give a folder with only what the examples need." });
      }
    }
  }

  /** Keeps modes and times, since tools report them. Sockets, FIFOs and devices are left out. */
  copyTo(folder: string): void {
    for (const { path, stats } of this.entries) {
      const copy = at(folder, path);
      if (stats.isDirectory()) fs.mkdirSync(copy);
      else if (stats.isSymbolicLink()) fs.symlinkSync(this.#linkTarget(path, folder), copy);
      else if (stats.isFile()) this.#copyFile(path, copy, stats);
    }
    for (const { path, stats } of this.entries.toReversed()) {
      const copy = at(folder, path);
      attempt(() => fs.lutimesSync(copy, stats.atime, stats.mtime));
      if (stats.isDirectory()) fs.chmodSync(copy, stats.mode);
    }
  }

  #copyFile(path: string, copy: Buffer, stats: fs.Stats): void {
    try {
      copyFile(at(this.root, path), copy);
    } catch (error) {
      // A file that is unreadable on purpose stays so.
      if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
      fs.writeFileSync(copy, "", { mode: stats.mode });
    }
  }

  /** A link into the fixture must lead into the copy, or a write through it would reach the original. */
  #linkTarget(path: string, folder: string): Buffer {
    const root = asBytes(this.root);
    const text = fs.readlinkSync(at(this.root, path), "latin1");
    const written = resolve(root, dirname(path), text);
    if (!isAbsolute(text) && within(root, written)) return Buffer.from(text, "latin1");
    const target = attempt(() => fs.realpathSync.native(at(this.root, path), "latin1")) ?? written;
    const inside = within(root, target);
    return Buffer.from(inside ? join(asBytes(folder), inside) : target, "latin1");
  }
}
