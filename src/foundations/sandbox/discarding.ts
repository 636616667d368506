// The mounts that show a temporary folder as it is, and catch the writes to it.
import { constants, mkdirSync, readFileSync, readlinkSync, type Stats, statSync, writeFileSync } from "node:fs";
import { isWithin } from "../disk/paths.ts";
import { removeTree } from "../disk/trees.ts";
import { catcherOf, SHARED_MEMORY } from "./discarded.ts";
import { enclavesIn } from "./enclaves.ts";
import { holdsMounts } from "./mount-table.ts";
import { readOnlyMounts, type Screening, takesOverlay } from "./read-only.ts";
import { mayAccess, modeOfStandIn } from "./rights.ts";
import { makeStandIn, type Shown, shownIn } from "./stand-in.ts";

export interface Discarding extends Screening {
  /** The writes go under this folder, or else stay in memory. */
  into?: string | undefined;
  /** Paths that later mounts cover. */
  covered?: readonly string[];
  /** Folders that the command is likely to write in. */
  wanted?: readonly string[];
}

/** Bubblewrap takes 9,000 words in all. */
const MOST_WORDS = 5000;

/** Only the machine's own root can put an overlay on a folder that has mounts inside it. */
const isMachineRoot = (): boolean =>
  process.getuid?.() === 0 && /^\s*0\s+0\s+4294967295\s*$/.test(readFileSync("/proc/self/uid_map", "utf8"));

function found(path: string): Shown[] {
  const entry = mayAccess(path, constants.F_OK) && statSync(path, { throwIfNoEntry: false });
  return entry ? [{ path, entry }] : [];
}

/** A folder that gets no overlay starts empty. */
export function discardingMounts(folders: readonly string[], discarding: Discarding): string[] {
  const { table, overlays, into, covered = [], wanted = [] } = discarding;
  const isCovered = (path: string): boolean => covered.some((cover) => isWithin(path, cover));
  const needed = [...wanted, ...table.keys()];
  const isNeeded = ({ path }: Shown): boolean => needed.some((one) => isWithin(one, path));
  const words: string[] = [];
  let layers = 0;

  function newLayer(folder: string): ReturnType<typeof catcherOf> | undefined {
    if (into === undefined) return undefined;
    const layer = catcherOf(`${into}/${layers++}`);
    for (const made of [layer.writes, layer.work]) mkdirSync(made, { recursive: true });
    writeFileSync(layer.place, folder);
    return layer;
  }

  function startEmpty(folder: string): void {
    const layer = newLayer(folder);
    words.push(...(layer ? ["--bind", layer.writes, folder] : ["--tmpfs", folder]));
  }

  function overlay(source: string, folder: string, layer = newLayer(folder)): void {
    const upper = layer ? ["--overlay", layer.writes, layer.work] : ["--tmp-overlay"];
    words.push("--overlay-src", source, ...upper, folder);
  }

  /** These give what is still to be mounted inside the folder. */
  function overlayWhole(folder: string): Shown[] {
    overlay(folder, folder);
    const points = [...table.keys()].filter((point) => point !== folder && isWithin(point, folder));
    const outer = points.filter((point) => !points.some((other) => other !== point && isWithin(point, other)));
    return outer.flatMap(found);
  }

  function overlayStandIn(folder: string): Shown[] {
    const layer = newLayer(folder);
    if (layer) {
      overlay(layer.standIn, folder, layer);
      return makeStandIn(folder, layer.standIn, isCovered);
    }
    // There is nowhere to copy to, so every file is mounted.
    startEmpty(folder);
    return shownIn(folder);
  }

  function showFolder(folder: string, entry: Stats): void {
    const hasMounts = holdsMounts(folder, table);
    const inside = hasMounts && !isMachineRoot() ? overlayStandIn(folder) : overlayWhole(folder);
    // The words may run out, so what is likely to be needed comes first.
    for (const shown of inside.toSorted((a, b) => Number(isNeeded(b)) - Number(isNeeded(a)))) show(shown);
    setMode(folder, entry);
    for (const enclave of hasMounts ? [] : enclavesIn(folder, isCovered, wanted).flatMap(found)) {
      if (words.length > MOST_WORDS) return;
      overlay(enclave.path, enclave.path);
      setMode(enclave.path, enclave.entry);
    }
  }

  /** An overlay's top folder is a new one, which would otherwise have the usual mode. Its leftovers must be listed. */
  function setMode(folder: string, entry: Stats): void {
    words.push("--chmod", (modeOfStandIn(folder, entry) | 0o400).toString(8), folder);
  }

  function show({ path, entry }: Shown): void {
    if (isCovered(path) || words.length > MOST_WORDS) return;
    if (entry.isSymbolicLink()) words.push("--symlink", readlinkSync(path), path);
    else if (entry.isFile()) words.push("--ro-bind-try", path, path);
    else if (!entry.isDirectory() || !mayAccess(path, constants.X_OK)) return;
    else if (takesOverlay(path, table)) showFolder(path, entry);
    else words.push(...readOnlyMounts(path, discarding));
  }

  // An attempt that could not start may have left its layers.
  if (into !== undefined) removeTree(into);
  for (const folder of folders) {
    if (overlays && folder !== SHARED_MEMORY && !isCovered(folder)) showFolder(folder, statSync(folder));
    else startEmpty(folder);
  }
  return words;
}
