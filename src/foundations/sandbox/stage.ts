// Runs a command so that it sees its writes to a root, and the root does not.
import { type BigIntStats, mkdirSync, realpathSync, statfsSync } from "node:fs";
import { Failure } from "../contract/failure.ts";
import { isWithin } from "../disk/paths.ts";
import { exactEntry, removeTree, visitUnder } from "../disk/trees.ts";
import { Excerpt } from "../process/excerpt.ts";
import { compare, type Difference } from "./compare.ts";
import { type Confinement, confine } from "./confine.ts";
import { copyStaging } from "./copy.ts";
import { discardedFolders, type Leftover, leftoversIn } from "./discarded.ts";
import { sandboxError } from "./errors.ts";
import { mayHaveRefused, overlayStaging, partsHardLinks, suitsOverlay, wasDisturbed } from "./overlay.ts";
import { clearMarks, UnreadableMarks } from "./overlay-marks.ts";
import { isFull, noRoom, ranOutOfRoom, usableBytes } from "./room.ts";
import type { Staging } from "./staging.ts";
import { watchStragglers } from "./stragglers.ts";
import { crossingsIn, hasTracer, wasHindered } from "./trace.ts";
import { hiddenPaths } from "./view.ts";

export interface StageOptions extends Confinement {
  root: string;
  /** A new folder for the staged files, best under `stagesFolder`. The caller removes it with `removeTree`. */
  folder: string;
  /** How many bytes the command may stage. Each entry counts as 1 KiB at least. */
  maxBytes: number;
  /** By default an overlay is tried first, unless the command has the network or writable folders. */
  method?: "copy" | undefined;
  /** A run is being thrown away, with its output, and the command is about to run again. */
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
  /** The last names of what the command tried to rename to another filesystem, if that is known. */
  crossings: [from: string, to: string][] | undefined;
  /** Processes that the command started were still running two seconds after it, and were ended. */
  leftRunning: boolean;
  /** Whether an entry of `tree` is the user's copy of what belongs to another. */
  isOthers(entry: BigIntStats): boolean;
}

const WATCH_MS = 100;
/** For a disk that the command could fill. */
const CLOSE_WATCH_MS = 2;
const SLOW_MS = 1000;
const LEAST_ENTRY = 1024;

const discardsIn = (folder: string): string => `${folder}/discarded`;

function excess(staging: Staging, { folder, maxBytes }: StageOptions): Failure | undefined {
  let bytes = 0;
  // Holes count too, because each staged file is read whole for its stamp.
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

interface Ending extends Pick<StagedRun, "exitCode" | "leftRunning"> {
  /** The start and the end of the command's stderr. */
  errors: string;
}

/** Stops a command that stages too much. The files are counted only when the disk has lost that much space. */
async function runWithinLimit(argv: readonly string[], staging: Staging, options: StageOptions): Promise<Ending> {
  const { root, folder, maxBytes } = options;
  function freeBytes(): number {
    const { bfree, bsize, ffree } = statfsSync(folder);
    return bfree * bsize + ffree * LEAST_ENTRY;
  }
  const limit = new AbortController();
  let countAt = freeBytes() - maxBytes;
  function look(): void {
    if (isFull(folder)) limit.abort(noRoom());
    if (freeBytes() >= countAt) return;
    const error = excess(staging, options);
    if (error) limit.abort(error);
    countAt = freeBytes() - maxBytes / 8;
  }
  const watch = setInterval(look, usableBytes(folder) < maxBytes ? CLOSE_WATCH_MS : WATCH_MS);
  const stderr = new Excerpt(2 ** 21);
  function onOutput(chunk: Buffer, channel: "stdout" | "stderr"): unknown {
    if (channel === "stderr") stderr.push(chunk);
    return options.onOutput?.(chunk, channel);
  }
  const signal = options.signal ? AbortSignal.any([options.signal, limit.signal]) : limit.signal;
  const stragglers = watchStragglers(folder);
  const mounts = [...(staging.additions.mounts ?? []), ...stragglers.mounts];
  const additions = { ...staging.additions, mounts, root, discardInto: discardsIn(folder) };
  const running = confine([...stragglers.waiter, ...argv], { ...options, signal, onOutput }, additions);
  const exitCode = await running.finally(() => clearInterval(watch));
  const error = excess(staging, options);
  if (error) throw error;
  const errors = stderr.text();
  if (ranOutOfRoom(folder, errors, maxBytes)) throw noRoom();
  return { exitCode, errors, leftRunning: stragglers.found() };
}

function runOf(
  staging: Staging,
  { errors: _, ...ending }: Ending,
  differences: Difference[],
  folder: string,
): StagedRun {
  const { method, tree, isOthers } = staging;
  const leftovers = leftoversIn(discardsIn(folder));
  return { ...ending, method, tree, differences, isOthers, leftovers, crossings: crossingsIn(folder) };
}

function startAgain({ folder, onRestart }: StageOptions): void {
  for (const written of [`${folder}/tree`, `${folder}/work`, discardsIn(folder)]) removeTree(written);
  onRestart?.();
}

/** Gives nothing if there can be no overlay, or if the command might have ended otherwise without one. */
async function runOnOverlay(
  argv: readonly string[],
  options: StageOptions,
  hidden: string[],
  tracesWrites = false,
): Promise<StagedRun | undefined> {
  const { root, folder, hostEnv = process.env } = options;
  const staging = overlayStaging(root, folder, tracesWrites);
  const startedAt = exactEntry(staging.tree)?.ctimeNs ?? 0n;
  try {
    const ending = await runWithinLimit(argv, staging, options);
    const outside = discardedFolders(hostEnv).filter((discarded) => !isWithin(discarded, root));
    if (wasHindered(folder, ending.errors, outside)) return undefined;
    const differences = compare(root, staging, hidden);
    if (differences.some(partsHardLinks) || wasDisturbed(differences, startedAt)) return undefined;
    if (!tracesWrites && mayHaveRefused(root, differences)) {
      startAgain(options);
      return await runOnOverlay(argv, options, hidden, true);
    }
    clearMarks(staging.tree, differences);
    return runOf(staging, ending, differences, folder);
  } catch (error) {
    if (error instanceof UnreadableMarks) return undefined;
    if (!(error instanceof Failure && error.code === "SANDBOX_UNAVAILABLE")) throw error;
    // The command never ran, so its trace says nothing.
    removeTree(`${folder}/trace`);
    return undefined;
  }
}

/** To throw a run away is harmless only if nothing of it can have left the sandbox. */
const isSealed = ({ network, sockets, writable }: StageOptions): boolean => !network && !sockets && !writable?.length;

async function runOnEither(argv: readonly string[], options: StageOptions, hidden: string[]): Promise<StagedRun> {
  const { root, folder, hostEnv = process.env } = options;
  const suits = isSealed(options) && options.method !== "copy" && suitsOverlay(root);
  const canTrace = suits && hasTracer(hostEnv);
  if (canTrace) {
    const run = await runOnOverlay(argv, options, hidden);
    if (run) return run;
    startAgain(options);
  }
  const slow = setTimeout(() => options.onSlowCopy?.({ forWantOfStrace: suits && !canTrace }), SLOW_MS);
  const staging = await copyStaging(root, folder, options).finally(() => clearTimeout(slow));
  const ending = await runWithinLimit(argv, staging, options);
  return runOf(staging, ending, compare(root, staging, hidden), folder);
}

/** Runs a confined command whose writes under `root` go to `folder`, and tells what they are. */
export async function runStaged(argv: readonly string[], given: StageOptions): Promise<StagedRun> {
  const options = { ...given, root: realpathSync.native(given.root) };
  mkdirSync(options.folder, { recursive: true, mode: 0o700 });
  const hiddenNow = (): string[] => hiddenPaths(options.hostEnv ?? process.env, options.hidden, options.shown);
  const hidden = hiddenNow();
  const run = await runOnEither(argv, options, hidden);
  // Only what exists can be covered, so the command may have read credentials that were saved while it ran.
  if (!isSealed(options) || hiddenNow().every((path) => hidden.includes(path))) return run;
  startAgain(options);
  return runStaged(argv, options);
}
