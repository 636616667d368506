// What the real run would find out by failing, found out by looking.
import type { Stats } from "node:fs";
import { encodePath } from "../../foundations/disk/paths.ts";
import { about, type ErrorContext, explain } from "./errors.ts";
import { entryAt } from "./inspect.ts";

const fs = process.getBuiltinModule("node:fs");
const { basename, dirname, resolve } = process.getBuiltinModule("node:path");

const LONGEST_NAME = 255;

/** A folder that a plan changes, described by the nearest one that exists. */
interface Folder {
  existing: string;
  device: number;
  missing: number;
}

export class Preflight {
  readonly #ctx: ErrorContext;
  readonly #folders = new Map<string, Folder>();
  readonly #files = new Set<string>();
  readonly #newFolders = new Set<string>();
  readonly #freeBytes = new Map<number, number>();

  constructor(ctx: ErrorContext) {
    this.#ctx = ctx;
  }

  look<T>(path: string, see: (exact: string | Buffer) => T): T {
    try {
      return see(encodePath(path));
    } catch (error) {
      throw explain(error, path, this.#ctx);
    }
  }

  file(path: string): Stats {
    const entry = this.look(path, (exact) => fs.lstatSync(exact));
    if (!entry.isFile()) throw this.#ctx.error("FILE_NOT_FOUND", "{path} is not a regular file.", about(path));
    return entry;
  }

  /** Checks that names can be added to and removed from the folder of `path`, once it exists. */
  folderOf(path: string): Folder {
    const folder = dirname(path);
    const known = this.#folders.get(folder) ?? this.#describe(folder);
    this.#folders.set(folder, known);
    return known;
  }

  #describe(folder: string): Folder {
    if (folder !== dirname(folder) && !this.look(folder, () => entryAt(folder))) {
      const parent = this.folderOf(folder);
      this.#checkName(folder);
      if (this.#files.has(resolve(folder))) throw this.#notAFolder(folder);
      this.#newFolders.add(resolve(folder));
      return { ...parent, missing: parent.missing + 1 };
    }
    const entry = this.look(folder, (exact) => fs.statSync(exact, { throwIfNoEntry: false }));
    if (!entry?.isDirectory()) throw this.#notAFolder(folder);
    this.look(folder, (exact) => fs.accessSync(exact, fs.constants.W_OK | fs.constants.X_OK));
    return { existing: folder, device: entry.dev, missing: 0 };
  }

  #notAFolder(path: string): Error {
    return this.#ctx.error("INVALID_PATH", "{path} is not a folder.", about(path));
  }

  #checkName(path: string): void {
    if (Buffer.byteLength(encodePath(basename(path))) <= LONGEST_NAME) return;
    throw this.#ctx.error("INVALID_PATH", "The name of {path} is too long.", about(path));
  }

  /** Steps are independent, so no two may touch one name. */
  claim(path: string): void {
    const place = resolve(path);
    if (this.#files.has(place) || this.#newFolders.has(place)) {
      throw this.#ctx.error("FILE_EXISTS", "The plan uses {path} twice.", about(path));
    }
    this.#files.add(place);
  }

  destination(path: string): Folder {
    if (/(^|\/)\.{0,2}$|\0/.test(path)) throw this.#ctx.error("INVALID_PATH", "{path} names no file.", about(path));
    const folder = this.folderOf(path);
    this.#checkName(path);
    if (folder.missing === 0 && this.look(path, () => entryAt(path))) {
      throw this.#ctx.error("FILE_EXISTS", "{path} already exists.", about(path));
    }
    return folder;
  }

  reserve(folder: Folder, bytes: number, path: string): void {
    const free = (this.#freeBytes.get(folder.device) ?? this.look(folder.existing, freeBytes)) - bytes;
    if (free < 0) throw this.#ctx.error("DISK_FULL", "There is no space for {path}.", about(path));
    this.#freeBytes.set(folder.device, free);
  }
}

function freeBytes(folder: string | Buffer): number {
  const { blocks, bavail, bfree, bsize } = fs.statfsSync(folder);
  // Some filesystems report no size at all, and root may use the reserve.
  return blocks === 0 ? Number.POSITIVE_INFINITY : (process.geteuid?.() === 0 ? bfree : bavail) * bsize;
}
