import fs, { type Stats } from "node:fs";
import { encodePath, pathFields, pathOf } from "../../foundations/disk/paths.ts";
import { codeOf, explain } from "./errors.ts";
import { hasEmptyFolderAbove, removeFoldersAbove, syncFolderOf } from "./folders.ts";
import { changed, changedError, type FileState, type Handler, taken } from "./handler.ts";
import { entryAt, isSameName, isUnchanged, looksCopied, sameContent } from "./inspect.ts";
import { clearStage, creating, type FileContext, isClaim, prepare, publish, stageCopy, stageFor } from "./stage.ts";
import type { MoveStep } from "./steps.ts";

const ends = (step: MoveStep): [string, string] => [pathOf("from", step), pathOf("to", step)];

/** Whether an interrupted attempt left the same bytes under both names. */
async function isDoubled(step: MoveStep, ctx: FileContext): Promise<boolean> {
  const [from, to] = ends(step);
  const target = entryAt(to);
  if (!target || !looksCopied(target, step) || !isUnchanged(entryAt(from), step)) return false;
  return !isSameName(from, to) && sameContent(from, to, ctx.signal);
}

/** Tells whether the source itself was renamed, which leaves no old name to remove. */
async function place(from: string, to: string, source: Stats, ctx: FileContext): Promise<boolean> {
  prepare(to, ctx);
  try {
    return publish(from, to, ctx).renamed;
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    clearStage(to, ctx);
    await stageCopy(from, to, source, ctx);
    publish(stageFor(to, ctx), to, ctx);
    return false;
  }
}

/** Removes the old name once the new one is durable. If that fails, it removes the new name instead. */
function leaveSource(step: MoveStep, renamed: boolean, ctx: FileContext): void {
  const [from, to] = ends(step);
  try {
    syncFolderOf(to);
    if (renamed || !entryAt(from)) return;
    if (!isUnchanged(entryAt(from), step)) throw changedError(from, ctx);
    fs.unlinkSync(encodePath(from));
  } catch (error) {
    if (renamed || !entryAt(from)) throw new Error("The move could not be made durable.", { cause: error });
    fs.unlinkSync(encodePath(to));
    throw explain(error, from, ctx);
  }
  ctx.boundary("source removed");
}

export const move = {
  async check(step, ctx): Promise<FileState> {
    const [from, to] = ends(step);
    const source = entryAt(from);
    const target = entryAt(to);
    if (!source && target && looksCopied(target, step)) {
      const untidy = entryAt(stageFor(to, ctx)) || hasEmptyFolderAbove(from, step.oldFolders ?? 0);
      return untidy ? "pending" : { state: "done", outcome: { mtimeMs: target.mtimeMs } };
    }
    if (!isUnchanged(source, step)) return changed(from, ctx);
    const free = !target || (ctx.attempted && (isClaim(to, ctx) || (await isDoubled(step, ctx))));
    return free ? "pending" : taken(to, ctx);
  },

  async apply(step, ctx) {
    const [from, to] = ends(step);
    const source = entryAt(from);
    if (source) {
      await creating(to, step.newFolders, ctx, async () => {
        const placed = ctx.attempted && (await isDoubled(step, ctx));
        const renamed = !placed && (await place(from, to, source, ctx));
        clearStage(to, ctx);
        leaveSource(step, renamed, ctx);
      });
      syncFolderOf(from);
    } else clearStage(to, ctx);
    const { mtimeMs } = fs.lstatSync(encodePath(to));
    removeFoldersAbove(from, step.oldFolders ?? 0, ctx.boundary);
    return { mtimeMs };
  },

  async abandon(step, ctx) {
    const [from, to] = ends(step);
    const target = entryAt(to);
    // The file has been renamed, but the stage shows that the step did not finish, so the file goes back.
    if (target && looksCopied(target, step) && !entryAt(from) && entryAt(stageFor(to, ctx))) {
      publish(to, from, ctx);
      clearStage(from, ctx);
    }
    if (await isDoubled(step, ctx)) fs.unlinkSync(encodePath(to));
    clearStage(to, ctx, { claim: true });
    removeFoldersAbove(to, step.newFolders, ctx.boundary);
  },

  undo(step, outcome): MoveStep {
    const [from, to] = ends(step);
    const stamp = { size: step.size, mtimeMs: outcome?.mtimeMs ?? step.mtimeMs };
    const folders = { newFolders: 0, oldFolders: step.newFolders };
    return { kind: "move", ...pathFields("from", to), ...pathFields("to", from), ...stamp, ...folders };
  },
} satisfies Handler<MoveStep>;
