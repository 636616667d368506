// Where a path really is, and whether a step may change it.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { decodePath, encodePath, foldersAbove, isWithin } from "../../foundations/disk/paths.ts";
import { about, codeOf, type ErrorContext } from "./errors.ts";

export type GuardContext = ErrorContext & { stateFolders?: readonly string[] };

/** What a tool keeps in its state folder. */
const STATE_NAME = /^(?:operations\.db(?:-\w+)?|vaults|.*\.(?:lock|tail))$/;

/** Where a folder is, or would be once it is made. */
export function realFolder(folder: string): string {
  try {
    return decodePath(fs.realpathSync.native(encodePath(folder), "buffer"));
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") throw error;
    return dirname(folder) === folder ? resolve(folder) : join(realFolder(dirname(folder)), basename(folder));
  }
}

/** Another tool's state folder may be anywhere, so it is known by its database. */
const isStateOfAnyTool = (path: string): boolean =>
  STATE_NAME.test(basename(path)) && fs.existsSync(encodePath(join(dirname(path), "operations.db")));

export class Places {
  readonly #ctx: GuardContext;
  readonly #folders = new Map<string, string>();
  readonly #inState = new Map<string, boolean>();

  constructor(ctx: GuardContext) {
    this.#ctx = ctx;
  }

  /** The last name of a path is never followed. */
  real(path: string): string {
    const folder = this.#folders.get(dirname(path)) ?? realFolder(dirname(path));
    this.#folders.set(dirname(path), folder);
    return join(folder, basename(path));
  }

  #isInState(folder: string): boolean {
    const known = this.#inState.get(folder) ?? [folder, ...foldersAbove(folder)].some(isStateOfAnyTool);
    this.#inState.set(folder, known);
    return known;
  }

  /** Throws for a path that is in a state folder or holds one. */
  changeable(path: string): string {
    const place = this.real(path);
    const overlaps = (state: string): boolean => isWithin(place, state) || isWithin(state, place);
    const isState =
      this.#ctx.stateFolders?.some(overlaps) || isStateOfAnyTool(place) || this.#isInState(dirname(place));
    if (!isState) return place;
    throw this.#ctx.error(
      "INVALID_PATH",
      "{path} cannot be changed, because operations are recorded there.",
      about(path),
    );
  }
}
