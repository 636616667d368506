// Plans the steps that work on anything: files of any size, links and whole folders.
import fs, { type BigIntStats } from "node:fs";
import { dirname, join } from "node:path";
import { isGitIndexPath } from "../../foundations/disk/git-index.ts";
import { bytesToCopy } from "../../foundations/disk/holes.ts";
import { isWithin, pathFields } from "../../foundations/disk/paths.ts";
import { type StampKind, stampOf } from "../../foundations/disk/stamps.ts";
import { exactEntry, readOnlyMode } from "../../foundations/disk/trees.ts";
import { chainsOf, type Renaming } from "./chains.ts";
import { digestOf } from "./content.ts";
import { about, type ErrorContext } from "./errors.ts";
import { realFolder } from "./places.ts";
import type { Preflight } from "./preflight.ts";
import { NEW_SLOT, unstashed } from "./recipe.ts";
import type { Adjustment, Piece, Rearrangement, Recipe, Settings, TreeStep } from "./steps.ts";

export interface WriteOptions {
  /** Replaces the file if there is one, provided that it still holds what the plan saw. Undo puts that back. */
  replace?: boolean;
  /** The default is the mode of the replaced file, or else the usual one for a new file. */
  mode?: number;
}

/** Many changes to one folder. Paths are relative to it, and none is inside another. */
export interface Merge {
  /** A folder that the step consumes. Its entry named `n` becomes `add[n]`. */
  source: string;
  add: readonly string[];
  /** What is deleted, or replaced by an addition. */
  remove: readonly string[];
  rename: readonly Renaming[];
  /** For folders and files that stay, parents first. Undo also gives each folder its modification time back. */
  adjust: readonly (Settings & { path: string })[];
}

export interface TreePlan {
  /** Renames a file, a link or a whole folder within one filesystem. */
  rename(from: string, to: string): TreeStep;
  /** Renames many at once, so that one may take the name that another leaves. Each such chain is one step. */
  renameAll(renamings: readonly Renaming[]): TreeStep[];
  /** Exchanges the names of two files, links or folders of one filesystem. */
  swap(a: string, b: string): TreeStep;
  /** Copies a file of any size, a link or a whole folder. */
  copy(from: string, to: string, options?: Pick<WriteOptions, "replace">): TreeStep;
  /** Deletes a link, or a folder with all that it holds. It is kept for undo until the operation is pruned. */
  deleteTree(path: string): TreeStep;
  makeFolder(path: string): TreeStep;
  /** Makes `path` a symbolic link to `target`. */
  link(path: string, target: string): TreeStep;
  setMode(path: string, mode: number): TreeStep;
  /** Makes many changes to a folder as one step, which happens whole or not at all. */
  merge(folder: string, changes: Merge): TreeStep;
}

function treeStep(
  kind: TreeStep["kind"],
  place: string,
  parts: Partial<Rearrangement>,
  base = dirname(place),
): TreeStep {
  const empty = { ...pathFields("base", base), takes: [], puts: [], adjustments: [], newFolders: 0 };
  return { kind, ...pathFields("path", place), tree: { ...empty, ...parts } };
}

/** The piece at `place`, or the one that is now at `found` and is to go there. */
function pieceOf(place: string, slot: string, kind: StampKind, preflight: Preflight, found = place): Piece {
  return preflight.look(found, (exact) => {
    const entry = fs.lstatSync(exact, { bigint: true });
    const mode = readOnlyMode(entry);
    const stamp = stampOf(found, isGitIndexPath(place) ? "index" : kind, entry) as string;
    return { ...pathFields("path", place), slot, stamp, ...(mode !== undefined && { readOnlyMode: mode }) };
  });
}

function movedTo(place: string, { pathBytes: _, ...piece }: Piece): Piece {
  return { ...piece, ...pathFields("path", place) };
}

/** The parts of a step that makes one piece, perhaps in place of another. */
function making(
  kind: TreeStep["kind"],
  path: string,
  recipe: Recipe,
  replaces: boolean,
  preflight: Preflight,
): TreeStep {
  const { missing } = replaces ? preflight.folderOf(path) : preflight.destination(path);
  const place = preflight.claim(path);
  const takes = replaces ? [pieceOf(place, "old", "look", preflight)] : [];
  return treeStep(kind, place, {
    recipe,
    takes,
    puts: [{ ...pathFields("path", place), slot: NEW_SLOT }],
    newFolders: missing,
  });
}

export function planLargeWrite(path: string, bytes: Buffer, options: WriteOptions, preflight: Preflight): TreeStep {
  const old = options.replace && exactEntry(path) ? preflight.file(path) : undefined;
  if (old) preflight.look(path, (exact) => fs.accessSync(exact, fs.constants.W_OK));
  const stashed = digestOf(bytes);
  const mode = options.mode ?? old?.mode;
  const step = making("write", path, { stashed, ...(mode !== undefined && { mode }) }, old !== undefined, preflight);
  preflight.reserve(preflight.folderOf(path), bytes.length, path);
  unstashed.set(step, bytes);
  return step;
}

function adjustmentOf(place: string, wanted: Settings, entry: BigIntStats): Adjustment {
  const mode = Number(entry.mode) & 0o7777;
  const [from, to]: [Settings, Settings] = [{}, { ...wanted }];
  // A closed folder is opened for the step, and must be closed again.
  if (entry.isDirectory() && (mode & 0o700) !== 0o700) to.mode ??= mode;
  if (to.mode !== undefined) from.mode = mode;
  if (to.uid !== undefined) Object.assign(from, { uid: Number(entry.uid), gid: Number(entry.gid) });
  if (entry.isDirectory()) from.mtimeMs = Number(entry.mtimeNs / 1000n) / 1000;
  return { ...pathFields("path", place), from, to };
}

export function treePlan(preflight: Preflight, ctx: ErrorContext): TreePlan {
  const entryOf = (path: string): BigIntStats => preflight.look(path, (exact) => fs.lstatSync(exact, { bigint: true }));
  const takeOut = (path: string, slot: string): Piece => {
    preflight.folderOf(path);
    return pieceOf(preflight.claim(path), slot, "look", preflight);
  };

  function requireDevice(path: string, device: number, expected: number): void {
    if (device !== expected) throw ctx.error("INVALID_PATH", "{path} is on another filesystem.", about(path));
  }

  function merge(folder: string, { source, add, remove, rename, adjust }: Merge): TreeStep {
    const base = preflight.look(folder, () => realFolder(folder));
    const device = Number(entryOf(base).dev);
    const checked = new Set<string>();
    function placeOf(path: string): string {
      const place = join(base, path);
      if (place === base || !isWithin(place, base) || preflight.changeable(place) !== place) {
        throw ctx.error("INVALID_PATH", "{path} leads out of its folder.", about(path));
      }
      if (!checked.has(dirname(place))) requireDevice(place, Number(entryOf(dirname(place)).dev), device);
      checked.add(dirname(place));
      return place;
    }
    const renamed = rename.map(({ from }, index) => pieceOf(placeOf(from), `renamed-${index}`, "look", preflight));
    const takes = [
      ...renamed,
      ...remove.map((path, index) => pieceOf(placeOf(path), `old-${index}`, "look", preflight)),
    ];
    const puts = [
      ...rename.map(({ to }, index) => movedTo(placeOf(to), renamed[index] as Piece)),
      ...add.map((path, index) => pieceOf(placeOf(path), `${index}`, "bytes", preflight, `${source}/${index}`)),
    ];
    const adjustments = adjust.map(({ path, ...wanted }) => {
      const place = join(base, path);
      if (!isWithin(place, base)) throw ctx.error("INVALID_PATH", "{path} leads out of its folder.", about(path));
      return adjustmentOf(place, wanted, entryOf(place));
    });
    return treeStep("merge", base, { source, takes, puts, adjustments }, base);
  }

  /** Only the last of a chain can go to a name that is free, and so need new folders. */
  function renameChain(chain: readonly Renaming[]): TreeStep {
    const [first, last] = [chain[0], chain.at(-1)] as [Renaming, Renaming];
    const isCycle = chain.length > 1 && preflight.real(last.to) === preflight.real(first.from);
    const destination = isCycle ? preflight.folderOf(last.to) : preflight.destination(last.to);
    for (const { from, to } of chain) requireDevice(to, preflight.folderOf(to).device, preflight.folderOf(from).device);
    const takes = chain.map(({ from }, index) => takeOut(from, `old-${index}`));
    const place = isCycle ? preflight.real(last.to) : preflight.claim(last.to);
    const puts = chain.map(({ to }, index) => movedTo(preflight.real(to), takes[index] as Piece));
    return treeStep("rename", place, { takes, puts, newFolders: destination.missing });
  }

  function renameAll(given: readonly Renaming[]): TreeStep[] {
    const renamings = given.map(({ from, to }) => ({ from: preflight.real(from), to: preflight.real(to) }));
    for (const end of ["from", "to"] as const) {
      const seen = new Set<string>();
      for (const { [end]: path } of renamings) {
        if (seen.has(path)) throw ctx.error("FILE_EXISTS", "The plan uses {path} twice.", about(path));
        seen.add(path);
      }
    }
    return chainsOf(renamings.filter(({ from, to }) => from !== to)).map(renameChain);
  }

  return {
    rename: (from, to) => renameChain([{ from, to }]),
    renameAll,
    swap: (a, b) => ({
      ...renameChain([
        { from: a, to: b },
        { from: b, to: a },
      ]),
      kind: "swap",
    }),

    copy(from, to, { replace } = {}) {
      const original = preflight.real(from);
      if (isWithin(preflight.real(to), original)) {
        throw ctx.error("FILE_EXISTS", "The plan uses {path} twice.", about(from));
      }
      const recipe = {
        ...pathFields("original", original),
        stamp: pieceOf(original, "", "look", preflight).stamp as string,
      };
      preflight.reserve(preflight.folderOf(to), bytesToCopy(entryOf(from)), to);
      // To replace a folder would delete all that it holds, in a step that does not say so.
      const old = replace && exactEntry(to) ? preflight.file(to) : undefined;
      return making("copy", to, recipe, old !== undefined, preflight);
    },

    deleteTree: (path) => treeStep("delete", preflight.real(path), { takes: [takeOut(path, "old")] }),
    makeFolder: (path) => making("folder", path, { folder: true }, false, preflight),
    link: (path, target) => making("link", path, pathFields("target", target), false, preflight),

    setMode(path, mode) {
      const entry = entryOf(path);
      if (entry.isSymbolicLink()) throw ctx.error("FILE_NOT_FOUND", "{path} is not a regular file.", about(path));
      preflight.folderOf(path);
      const place = preflight.claim(path);
      const adjustment = {
        ...pathFields("path", place),
        from: { mode: Number(entry.mode) & 0o7777 },
        to: { mode: mode & 0o7777 },
      };
      return treeStep("mode", place, { adjustments: [adjustment] });
    },

    merge,
  };
}
