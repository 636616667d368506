// Staged files wait in the user's cache from a dry run until `--expect-plan` applies them.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import type { FileStep, TreeStep } from "../../effects/files/index.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { isRunning, processName } from "../../foundations/process/identity.ts";
import { removeTree, stagesFolder } from "../../foundations/sandbox/index.ts";
import type { ExecContext } from "./errors.ts";
import type { Facts, Preview } from "./result.ts";

const FORMAT = 1;
const LIFETIME_MS = 24 * 60 * 60 * 1000;

export interface Reviewed {
  steps: TreeStep[];
  facts: Facts;
  preview: Preview[];
  /** Names what the command left outside the root, if its user may miss that. */
  discarded: string | undefined;
  /** Processes of the command had to be ended. */
  leftRunning: boolean;
  /** When the command started, in nanoseconds by the filesystem's clock. */
  startedAt: string;
}

/** The steps whose staged files outlive this run. */
const kept = new WeakSet<FileStep>();
export const keepStage = (step: FileStep): void => void kept.add(step);

const hasExpired = (path: string): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - LIFETIME_MS;

const newRunIn = (stages: string): string => `${stages}/run-${processName()}-${randomUUID()}`;

/** A run's folder lasts as long as its process. Anything else, and a run that cannot be seen from here, expires. */
function isLeftOver(stages: string, name: string): boolean {
  const running = isRunning(/^run-([^-]+)-/.exec(name)?.[1] ?? "");
  return running === undefined ? hasExpired(`${stages}/${name}`) : !running;
}

function clearLeftovers(stages: string): void {
  for (const name of readdirSync(stages).filter((one) => isLeftOver(stages, one))) {
    try {
      // The rename decides which of two runs clears it.
      const claimed = newRunIn(stages);
      renameSync(`${stages}/${name}`, claimed);
      removeTree(claimed);
    } catch (error) {
      // What is still in use, or cannot be removed, waits for a later run and must not stop this one.
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
    }
  }
}

/** Clears away what earlier runs have left, and makes a folder that lasts as long as this run. */
export function workFolder(ctx: ExecContext): string {
  const stages = stagesFolder(ctx.env);
  mkdirSync(stages, { recursive: true, mode: 0o700 });
  clearLeftovers(stages);
  const folder = newRunIn(stages);
  mkdirSync(folder, 0o700);
  ctx.defer(() => removeTree(folder));
  return folder;
}

/** Names the staged folder by a hash of the changes and the facts, so that equal runs have equal plans. */
export function fileStage(step: TreeStep, facts: Facts, ctx: ExecContext): TreeStep {
  const { source = "", ...changes } = step.tree;
  const name = createHash("sha256")
    .update(JSON.stringify([changes, facts]))
    .digest("hex")
    .slice(0, 32);
  const stage = `${stagesFolder(ctx.env)}/${name}`;
  const filed = { ...step, tree: { ...changes, source: stage } };
  // An earlier dry run's files are the same but for their times, and its digest must go on working.
  if (exactEntry(stage)) {
    renameSync(stage, `${source}.earlier`);
    keepStage(filed);
  }
  renameSync(source, stage);
  utimesSync(stage, new Date(), new Date());
  ctx.defer(() => kept.has(filed) || removeTree(stage));
  return filed;
}

const recordOf = (digest: string, ctx: ExecContext): string =>
  `${stagesFolder(ctx.env)}/${encodeURIComponent(digest).slice(0, 200)}.json`;

export function saveReviewed(digest: string, plan: Reviewed, ctx: ExecContext): void {
  const record = recordOf(digest, ctx);
  const unfinished = `${record}.${randomUUID()}`;
  writeFileSync(unfinished, JSON.stringify({ format: FORMAT, ...plan }), { mode: 0o600 });
  renameSync(unfinished, record);
  for (const step of plan.steps) keepStage(step);
}

export function loadReviewed(digest: string, ctx: ExecContext): Reviewed | undefined {
  const record = recordOf(digest, ctx);
  if (hasExpired(record)) return undefined;
  try {
    const { format, ...plan } = JSON.parse(readFileSync(record, "utf8"));
    return format === FORMAT ? plan : undefined;
  } catch (error) {
    // A power cut can leave the record empty.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
