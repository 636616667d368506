// Checks made while planning, so that a dry run reports the errors that the real run would meet.
import fs, { type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { encodePath, foldersAbove } from "../../foundations/disk/paths.ts";
import { about, type ErrorContext, explain, noSpaceFor } from "./errors.ts";
import { entryAt } from "./inspect.ts";
import { type GuardContext, Places } from "./places.ts";
import { freeBytes } from "./space.ts";

const LONGEST_NAME = 255;

/** A folder that a plan changes, described by the nearest one that exists. */
interface Folder {
  existing: string;
  device: number;
  /** How many folders must be made to reach it. */
  missing: number;
}

export class Preflight {
  readonly #ctx: ErrorContext;
  readonly #folders = new Map<string, Folder>();
  readonly #files = new Set<string>();
  /** The folders above the claimed paths. */
  readonly #above = new Set<string>();
  readonly #places: Places;
  readonly #freeBytes = new Map<number, number>();

  constructor(ctx: GuardContext) {
    this.#ctx = ctx;
    this.#places = new Places(ctx);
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
      if (this.#files.has(this.real(folder))) throw this.#notAFolder(folder);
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

  /** Where a name is, whatever links lead to its folder. */
  real(path: string): string {
    return this.look(path, () => this.#places.real(path));
  }

  /** As `real`, for a path that a step will change. */
  changeable(path: string): string {
    return this.look(path, () => this.#places.changeable(path));
  }

  /** Steps are independent, so no two of them may touch the same name, or a folder and something inside it. */
  claim(path: string): string {
    const place = this.changeable(path);
    const above = foldersAbove(place);
    if (this.#files.has(place) || this.#above.has(place) || above.some((folder) => this.#files.has(folder))) {
      throw this.#ctx.error("FILE_EXISTS", "The plan uses {path} twice.", about(path));
    }
    this.#files.add(place);
    for (const folder of above) this.#above.add(folder);
    return place;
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
    if (free < 0) throw noSpaceFor(path, this.#ctx);
    this.#freeBytes.set(folder.device, free);
  }
}
