// Runs a command so that it sees its writes to a root, and the root does not.
import { type BigIntStats, mkdirSync, realpathSync, statfsSync } from "node:fs";
import { Failure } from "../contract/failure.ts";
import { isWithin } from "../disk/paths.ts";
import { removeTree, visitUnder } from "../disk/trees.ts";
import { compare, type Difference } from "./compare.ts";
import { type Confinement, confine } from "./confine.ts";
import { copyStaging } from "./copy.ts";
import { discardedFolders, type Leftover, leftoversIn } from "./discarded.ts";
import { sandboxError } from "./errors.ts";
import { hasTracer, overlayStaging, partsHardLinks, suitsOverlay, wasHindered } from "./overlay.ts";
import { clearMarks, UnreadableMarks } from "./overlay-marks.ts";
import type { Staging } from "./staging.ts";
import { hiddenPaths } from "./view.ts";

export interface StageOptions extends Confinement {
  root: string;
  /** A new folder for the staged files, best under `stagesFolder`. The caller removes it with `removeTree`. */
  folder: string;
  /** How many bytes the command may stage. Each entry counts as 1 KiB at least. */
  maxBytes: number;
  /** By default an overlay is tried first, unless the command has the network or writable folders. */
  method?: "copy" | undefined;
  /** The overlay's run is being thrown away, with its output, and the command is about to run on a copy. */
  onRestart?(): void;
  /** Copying the root has taken a second, and is not over. */
  onSlowCopy?(cause: { forWantOfStrace: boolean }): void;
}

export interface StagedRun {
  exitCode: number;
  method: "overlay" | "copy";
  /** Holds the `after` of each difference, at its path. */
  tree: string;
  differences: Difference[];
  /** The files and links that the command left in temporary folders and caches. */
  leftovers: Leftover[];
}

const WATCH_MS = 100;
const SLOW_MS = 1000;
const LEAST_ENTRY = 1024;
const LEAST_FREE = 512 * 1024;

const discardsIn = (folder: string): string => `${folder}/discarded`;

function excess(staging: Staging, { folder, maxBytes }: StageOptions): Failure | undefined {
  let bytes = 0;
  const count = ({ size }: BigIntStats): void => {
    bytes += Math.max(Number(size), LEAST_ENTRY);
  };
  visitUnder(staging.tree, (path, entry) => {
    if (!staging.isUntouched(path.slice(staging.tree.length + 1), entry)) count(entry);
  });
  for (const { entry } of leftoversIn(discardsIn(folder))) count(entry);
  if (bytes <= maxBytes) return undefined;
  return sandboxError("STAGE_TOO_LARGE", "The command wrote more than {maxBytes} bytes, so nothing was changed.", {
    values: { maxBytes },
  });
}

/** A command may not notice that a write has failed, and what it staged would then be cut short. */
function fullDisk(folder: string): Failure | undefined {
  const { blocks, bavail, bfree, bsize, files, ffree } = statfsSync(folder);
  const usable = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  const isFull = (blocks > 0 && usable < LEAST_FREE) || (files > 0 && ffree === 0);
  if (!isFull) return undefined;
  return sandboxError("STAGE_FAILED", "The disk of the cache folder is full, so nothing was changed.", {
    hint: "Make room there, or move the cache folder with XDG_CACHE_HOME.",
  });
}

/** Stops a command that stages too much. The files are counted only when the disk has lost that much space. */
async function runWithinLimit(argv: readonly string[], staging: Staging, options: StageOptions): Promise<number> {
  function freeBytes(): number {
    const { bfree, bsize, ffree } = statfsSync(options.folder);
    return bfree * bsize + ffree * LEAST_ENTRY;
  }
  const limit = new AbortController();
  let countAt = freeBytes() - options.maxBytes;
  const watch = setInterval(() => {
    const full = fullDisk(options.folder);
    if (full) limit.abort(full);
    if (freeBytes() >= countAt) return;
    const error = excess(staging, options);
    if (error) limit.abort(error);
    countAt = freeBytes() - options.maxBytes / 8;
  }, WATCH_MS);
  const signal = options.signal ? AbortSignal.any([options.signal, limit.signal]) : limit.signal;
  const additions = { ...staging.additions, root: options.root, discardInto: discardsIn(options.folder) };
  const exitCode = await confine(argv, { ...options, signal }, additions).finally(() => clearInterval(watch));
  const error = excess(staging, options) ?? fullDisk(options.folder);
  if (error) throw error;
  return exitCode;
}

/** Gives nothing if there can be no overlay, or if the command might have ended otherwise without one. */
async function runOnOverlay(
  argv: readonly string[],
  options: StageOptions,
  hidden: string[],
): Promise<Omit<StagedRun, "leftovers"> | undefined> {
  const { root, folder, hostEnv = process.env } = options;
  const staging = overlayStaging(root, folder);
  let errors = "";
  function onOutput(chunk: Buffer, channel: "stdout" | "stderr"): unknown {
    if (channel === "stderr" && errors.length < 2 ** 20) errors += chunk;
    return options.onOutput?.(chunk, channel);
  }
  try {
    const exitCode = await runWithinLimit(argv, staging, { ...options, onOutput });
    const outside = discardedFolders(hostEnv).filter((discarded) => !isWithin(discarded, root));
    if (wasHindered(folder, errors, outside)) return undefined;
    const differences = compare(root, staging, hidden);
    if (differences.some(partsHardLinks)) return undefined;
    clearMarks(staging.tree, differences);
    return { exitCode, method: "overlay", tree: staging.tree, differences };
  } catch (error) {
    if (error instanceof UnreadableMarks) return undefined;
    if (error instanceof Failure && error.code === "SANDBOX_UNAVAILABLE") return undefined;
    throw error;
  }
}

/** Runs a confined command whose writes under `root` go to `folder`, and tells what they are. */
export async function runStaged(argv: readonly string[], given: StageOptions): Promise<StagedRun> {
  const { folder, hostEnv = process.env } = given;
  const root = realpathSync.native(given.root);
  const options = { ...given, root };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const hidden = hiddenPaths(hostEnv, options.hidden, options.shown);
  const leftovers = (): Leftover[] => leftoversIn(discardsIn(folder));
  // An overlay's run may have to be thrown away, which is harmless only if nothing of it can have left the sandbox.
  const sealed = !options.network && !options.sockets && !options.writable?.length;
  const suits = sealed && options.method !== "copy" && suitsOverlay(root);
  const canTrace = suits && hasTracer(hostEnv);
  if (canTrace) {
    const run = await runOnOverlay(argv, options, hidden);
    if (run) return { ...run, leftovers: leftovers() };
    for (const written of [`${folder}/tree`, discardsIn(folder)]) removeTree(written);
    options.onRestart?.();
  }
  const slow = setTimeout(() => options.onSlowCopy?.({ forWantOfStrace: suits && !canTrace }), SLOW_MS);
  const staging = await copyStaging(root, folder, options).finally(() => clearTimeout(slow));
  const exitCode = await runWithinLimit(argv, staging, options);
  const differences = compare(root, staging, hidden);
  return { exitCode, method: "copy", tree: staging.tree, differences, leftovers: leftovers() };
}
