import fs from "node:fs";
import { encodePath, pathFields, pathOf } from "../../foundations/disk/paths.ts";
import { bytesOf, holds, stashed } from "./content.ts";
import { hasEmptyFolderAbove, removeFoldersAbove, syncFolderOf } from "./folders.ts";
import { changed, changedError, type Handler, removeFile, taken } from "./handler.ts";
import { entryAt } from "./inspect.ts";
import { clearStage, creating, isClaim, prepare, publish, stage, stageFor } from "./stage.ts";
import type { EraseStep, WriteStep } from "./steps.ts";

export const write: Handler<WriteStep> = {
  check(step, ctx) {
    const path = pathOf("path", step);
    // A new file that someone else wrote is a conflict even if its content matches, since undo would remove it.
    if ((ctx.attempted || step.replaces) && holds(path, step.content)) {
      return entryAt(stageFor(path, ctx)) ? "pending" : "done";
    }
    if (step.replaces) return holds(path, step.replaces.content) ? "pending" : changed(path, ctx);
    return !entryAt(path) || isClaim(path, ctx) ? "pending" : taken(path, ctx);
  },

  async apply(step, ctx) {
    const path = pathOf("path", step);
    await creating(path, step.newFolders, ctx, async () => {
      if (ctx.attempted && holds(path, step.content)) return;
      if (step.replaces) clearStage(path, ctx);
      else prepare(path, ctx);
      const { uid, gid } = (step.replaces && entryAt(path)) ?? {};
      await stage(path, bytesOf(step.content, ctx.vault), { ...step, uid, gid, like: step.replaces && path }, ctx);
      if (!step.replaces) return void publish(stageFor(path, ctx), path, ctx);
      if (!holds(path, step.replaces.content)) throw changedError(path, ctx);
      fs.renameSync(encodePath(stageFor(path, ctx)), encodePath(path));
      ctx.boundary("replaced");
    });
    clearStage(path, ctx);
    syncFolderOf(path);
    return undefined;
  },

  stash(step, ctx) {
    step.content = stashed(step.content, ctx);
    if (step.replaces) step.replaces.content = stashed(step.replaces.content, ctx);
  },

  abandon(step, ctx) {
    const path = pathOf("path", step);
    if (!step.replaces && entryAt(stageFor(path, ctx)) && holds(path, step.content)) removeFile(path, ctx);
    clearStage(path, ctx, { claim: !step.replaces });
    removeFoldersAbove(path, step.newFolders, ctx.boundary);
  },

  undo({ content, replaces, newFolders, ...step }) {
    const path = pathFields("path", pathOf("path", step));
    if (replaces) return { kind: "write", ...path, ...replaces, newFolders: 0, replaces: { content } };
    return { kind: "erase", ...path, content, oldFolders: newFolders };
  },
};

export const erase: Handler<EraseStep> = {
  check(step, ctx) {
    const path = pathOf("path", step);
    if (entryAt(path)) return holds(path, step.content) ? "pending" : changed(path, ctx);
    return hasEmptyFolderAbove(path, step.oldFolders) ? "pending" : "done";
  },

  async apply(step, ctx) {
    const path = pathOf("path", step);
    if (entryAt(path)) removeFile(path, ctx);
    removeFoldersAbove(path, step.oldFolders, ctx.boundary);
    return undefined;
  },
};
