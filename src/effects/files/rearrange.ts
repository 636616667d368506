// Carries out a rearrangement, in the stages that hold.ts describes.
import fs from "node:fs";
import { encodePath, isWithin, pathFields, pathOf } from "../../foundations/disk/paths.ts";
import { hasStamp } from "../../foundations/disk/stamps.ts";
import { exactEntry, removeTree } from "../../foundations/disk/trees.ts";
import { about, codeOf, explain } from "./errors.ts";
import { makeFoldersAbove, removeFoldersAbove, syncFolderOf } from "./folders.ts";
import type { Handler } from "./handler.ts";
import {
  adjust,
  duePieces,
  holdOf,
  isSameFile,
  keptOf,
  makeMark,
  markIn,
  openFolders,
  put,
  replacementsOf,
  syncPieces,
  take,
} from "./hold.ts";
import { dueOf, leftOutSoFar, partsToLeave, recordLeftOut, reportLeftOut, without } from "./left-out.ts";
import { isReachable, obstacleTo, obstacleToReturn } from "./obstacles.ts";
import { follow, stampOfMade, stashContent } from "./recipe.ts";
import { buildFolder, discardFolder, relocate, syncTree } from "./relocate.ts";
import type { FileContext } from "./stage.ts";
import type { FileOutcome, Piece, Rearrangement, TreeStep } from "./steps.ts";

function outcomeOf({ recipe }: Rearrangement, ctx: FileContext): FileOutcome {
  return { kept: keptOf(ctx), ...(recipe && { made: stampOfMade(keptOf(ctx)) }) };
}

function fillHold({ tree, ...step }: TreeStep, hold: string, ctx: FileContext): void {
  const { source, recipe } = tree;
  const filled = exactEntry(hold) !== undefined;
  if (tree.newFolders > 0) makeFoldersAbove(hold);
  if (source !== undefined) {
    if (!filled) syncTree(source);
    relocate(source, hold, ctx.boundary);
  } else if (!filled) {
    const fill = (folder: string): void => {
      fs.mkdirSync(encodePath(folder), 0o700);
      if (recipe) follow(recipe, folder, pathOf("path", step), ctx);
    };
    buildFolder(hold, fill, ctx.boundary);
  }
}

function exchangePieces(tree: Rearrangement, hold: string, ctx: FileContext): void {
  const mark = markIn(hold, "taken", ctx);
  function takeOnce(piece: Piece): void {
    if (!exactEntry(`${hold}/${piece.slot}`)) take(piece, hold);
    ctx.boundary("taken");
  }
  if (!exactEntry(mark)) {
    const replacements = replacementsOf(tree);
    for (const [old, replacement] of replacements) {
      takeOnce(old);
      put(replacement, hold);
    }
    for (const piece of tree.takes) if (!replacements.has(piece)) takeOnce(piece);
    syncPieces(tree.takes, hold);
    makeMark(mark);
  }
  for (const piece of tree.puts) {
    put(piece, hold);
    ctx.boundary("put");
  }
  syncPieces(tree.puts, hold);
}

const remainderOf = ({ tree }: TreeStep, ctx: FileContext): Rearrangement => without(tree, leftOutSoFar(tree, ctx));

function carryOut(step: TreeStep, ctx: FileContext): void {
  const left = partsToLeave(step, ctx);
  const tree = without(step.tree, left);
  const hold = holdOf(tree, ctx);
  const kept = keptOf(ctx);
  openFolders(tree);
  if (!exactEntry(kept)) {
    fillHold(step, hold, ctx);
    if (left.size > 0) recordLeftOut(step.tree, left, ctx);
    exchangePieces(tree, hold, ctx);
  }
  relocate(hold, kept, ctx.boundary);
  adjust(tree, "to");
  removeFoldersAbove(hold, tree.oldFolders ?? 0, ctx.boundary);
  makeMark(markIn(kept, "done", ctx));
}

/** Reverses the pieces that have moved, and gives those that later work keeps from going back. */
function returnPieces(tree: Rearrangement, hold: string, ctx: FileContext): Piece[] {
  const isHeld = ({ slot }: Piece): boolean => exactEntry(`${hold}/${slot}`) !== undefined;
  const mark = markIn(hold, "taken", ctx);
  const stuck: Piece[] = [];
  const due = duePieces(tree, hold, ctx);
  for (const piece of due.filter(isReachable)) {
    const path = pathOf("path", piece);
    if (isSameFile(`${hold}/${piece.slot}`, path)) fs.unlinkSync(encodePath(path));
    else if (isHeld(piece)) continue;
    else if (hasStamp(path, piece.stamp ?? stampOfMade(hold))) take(piece, hold);
    else stuck.push(piece);
    ctx.boundary("taken back");
  }
  syncPieces(due, hold);
  if (exactEntry(mark)) {
    fs.unlinkSync(encodePath(mark));
    syncFolderOf(mark);
  }
  for (const piece of tree.takes) {
    const path = pathOf("path", piece);
    const isFree = isReachable(piece) && (!exactEntry(path) || isSameFile(`${hold}/${piece.slot}`, path));
    if (isHeld(piece) && !isFree) stuck.push(piece);
    else if (isReachable(piece)) put(piece, hold);
    ctx.boundary("put back");
  }
  syncPieces(tree.takes, hold);
  return stuck;
}

function abandon(step: TreeStep, ctx: FileContext): void {
  const tree = remainderOf(step, ctx);
  const hold = holdOf(tree, ctx);
  const kept = keptOf(ctx);
  openFolders(tree);
  removeTree(`${kept}.part`);
  if (exactEntry(kept)) {
    makeFoldersAbove(hold);
    relocate(kept, hold, ctx.boundary);
  }
  if (exactEntry(hold)) {
    const stuck = new Set(returnPieces(tree, hold, ctx).map((piece) => pathOf("path", piece)));
    if (stuck.size > 0) {
      const folder = `${kept}.displaced`;
      relocate(hold, folder, ctx.boundary);
      const message = "{path} has changed since, so it was left. What could not be put back is in {folder}.";
      for (const path of stuck) ctx.fail("FILE_CHANGED", ctx.t(message, { ...about(path).values, folder }));
    } else if (tree.source !== undefined) {
      removeTree(markIn(hold, "left", ctx));
      relocate(hold, tree.source, ctx.boundary);
    }
  }
  discardFolder(hold);
  adjust(tree, "from");
  removeFoldersAbove(hold, tree.newFolders, ctx.boundary);
}

export const rearrange: Required<Handler<TreeStep>> = {
  check(step, ctx) {
    const { tree } = step;
    if (exactEntry(markIn(keptOf(ctx), "done", ctx))) {
      reportLeftOut(tree, ctx);
      return { state: "done", outcome: outcomeOf(tree, ctx) };
    }
    if (exactEntry(keptOf(ctx))) return "pending";
    return obstacleTo(dueOf(step, ctx), ctx) ?? "pending";
  },

  async apply(step, ctx) {
    try {
      carryOut(step, ctx);
    } catch (error) {
      // After anything unforeseen, a simulated crash included, the files are left for `check` to judge.
      if (!codeOf(error)) throw error;
      // A step that fails cleanly may be forgotten, and its vault with it. So one that cannot go back stays in flight.
      const reason = obstacleToReturn(remainderOf(step, ctx), ctx);
      if (reason !== undefined) throw ctx.error("FILE_ERROR", "{reason}", { values: { reason }, uncertain: true });
      abandon(step, ctx);
      const { path = "", dest = path } = error as { path?: string; dest?: string };
      throw explain(error, isWithin(dest, ctx.vault) ? ctx.vault : pathOf("path", step), ctx);
    }
    reportLeftOut(step.tree, ctx);
    return outcomeOf(step.tree, ctx);
  },

  stash: (step, { vault }) => stashContent(step, vault),
  abandon,
  checkAbandon: (step, ctx) => obstacleToReturn(remainderOf(step, ctx), ctx),

  undo({ tree, ...step }, outcome) {
    const reversed: Rearrangement = {
      ...pathFields("base", pathOf("base", tree)),
      source: outcome?.kept ?? "",
      takes: tree.puts.map((piece) => ({ stamp: outcome?.made ?? "", ...piece })),
      puts: tree.takes,
      adjustments: tree.adjustments.map((adjustment) => ({ ...adjustment, from: adjustment.to, to: adjustment.from })),
      newFolders: 0,
      oldFolders: tree.newFolders,
      ...(step.kind === "merge" && { divisible: true }),
    };
    return { ...step, kind: "revert", tree: reversed };
  },
};
