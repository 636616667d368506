import fs from "node:fs";
import { encodePath, pathFields, pathOf } from "../../foundations/disk/paths.ts";
import { about, explain } from "./errors.ts";
import { syncFolderOf } from "./folders.ts";
import { changed, changedError, type Handler, removeFile, taken } from "./handler.ts";
import { entryAt, isSameName, isUnchanged, looksCopied, sameContent } from "./inspect.ts";
import { move } from "./move.ts";
import { clearStage, creating, type FileContext, isClaim, prepare, publish, stageCopy, stageFor } from "./stage.ts";
import type { DeleteStep, MoveStep, TwinStep } from "./steps.ts";

function toVault(step: DeleteStep, to: string): MoveStep {
  const { size, mtimeMs } = step;
  return { kind: "move", ...pathFields("from", pathOf("path", step)), to, size, mtimeMs, newFolders: 0 };
}

const keptAt = (ctx: FileContext): string => `${ctx.vault}/${ctx.key}`;

export const remove: Handler<DeleteStep> = {
  async check(step, ctx) {
    const found = await move.check(toVault(step, keptAt(ctx)), ctx);
    if (typeof found === "string" || found.state !== "done" || !found.outcome) return found;
    return { state: "done", outcome: { ...found.outcome, kept: keptAt(ctx) } };
  },
  async apply(step, ctx) {
    return { ...(await move.apply(toVault(step, keptAt(ctx)), ctx)), kept: keptAt(ctx) };
  },
  abandon: (step, ctx) => move.abandon(toVault(step, keptAt(ctx)), ctx),
  undo: (step, outcome) => ({ ...move.undo(toVault(step, outcome?.kept ?? ""), outcome), fromVault: true }),
};

const pair = (step: TwinStep): [string, string] => [pathOf("path", step), pathOf("twin", step)];

const hasTwin = (step: TwinStep): boolean =>
  isUnchanged(entryAt(pathOf("twin", step)), { size: step.size, mtimeMs: step.twinMtimeMs });

/** Throws unless deleting `path` leaves its bytes at `twin`. */
export async function requireTwin(
  path: string,
  twin: string,
  ctx: Pick<FileContext, "error" | "signal">,
): Promise<void> {
  const same = await sameContent(path, twin, ctx.signal).catch((error) => Promise.reject(explain(error, path, ctx)));
  if (same && !isSameName(path, twin)) return;
  const values = { ...about(path).values, twin: about(twin).values.path };
  throw ctx.error("FILE_CHANGED", "{twin} is not a second copy of {path}.", { values });
}

/** Gives a file that was set aside its name again. */
function putBack(path: string, ctx: FileContext): void {
  const aside = entryAt(stageFor(path, ctx));
  if (!aside) return;
  if (isClaim(path, ctx)) fs.unlinkSync(encodePath(path));
  if (entryAt(path)?.ino !== aside.ino) publish(stageFor(path, ctx), path, ctx);
  clearStage(path, ctx);
  syncFolderOf(path);
}

/**
 * The duplicate is renamed aside before its twin is checked for the last time. So if two programs each remove the
 * other's twin, at least one of them finds its twin gone and stops, even if they share no lock.
 */
export const deduplicate: Handler<TwinStep> = {
  check(step, ctx) {
    const [path, twin] = pair(step);
    if (ctx.attempted && entryAt(stageFor(path, ctx))) return "pending";
    const entry = entryAt(path);
    if (!entry && ctx.attempted) return "done";
    if (!isUnchanged(entry, step)) return changed(path, ctx);
    return hasTwin(step) ? "pending" : changed(twin, ctx);
  },

  async apply(step, ctx) {
    const [path, twin] = pair(step);
    const aside = stageFor(path, ctx);
    try {
      putBack(path, ctx);
      await requireTwin(path, twin, ctx);
      ctx.boundary("compared");
      fs.renameSync(encodePath(path), encodePath(aside));
      ctx.boundary("set aside");
      if (hasTwin(step) && isUnchanged(entryAt(aside), step)) return void removeFile(aside, ctx);
      putBack(path, ctx);
    } catch (error) {
      throw explain(error, path, ctx);
    }
    throw changedError(hasTwin(step) ? path : twin, ctx);
  },

  abandon: (step, ctx) => putBack(pathOf("path", step), ctx),

  undo: (step) => ({ ...step, kind: "restore" }),
};

async function isRestored(step: TwinStep, ctx: FileContext): Promise<boolean> {
  const [path, twin] = pair(step);
  const entry = entryAt(path);
  return entry !== undefined && looksCopied(entry, step) && hasTwin(step) && sameContent(path, twin, ctx.signal);
}

export const restore: Handler<TwinStep> = {
  async check(step, ctx) {
    const [path, twin] = pair(step);
    if (await isRestored(step, ctx)) return entryAt(stageFor(path, ctx)) ? "pending" : "done";
    if (entryAt(path) && !isClaim(path, ctx)) return taken(path, ctx);
    return hasTwin(step) ? "pending" : changed(twin, ctx);
  },

  async apply(step, ctx) {
    const [path, twin] = pair(step);
    await creating(path, 0, ctx, async () => {
      if (await isRestored(step, ctx)) return;
      prepare(path, ctx);
      await stageCopy(twin, path, step, ctx);
      publish(stageFor(path, ctx), path, ctx);
    });
    clearStage(path, ctx);
    syncFolderOf(path);
    return undefined;
  },

  abandon: async (step, ctx) => clearStage(pathOf("path", step), ctx, { claim: !(await isRestored(step, ctx)) }),
};
