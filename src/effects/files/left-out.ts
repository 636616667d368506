// The parts of a rearrangement that an undo leaves out, because they are in conflict. Their list is kept in the hold,
// so that a step that is interrupted is finished, or taken back, without them.
import fs from "node:fs";
import { encodePath, pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { about } from "./errors.ts";
import { holdOf, keptOf, markIn } from "./hold.ts";
import { conflictsOf, isStray, type Part, unmovedPieces } from "./obstacles.ts";
import { syncAll } from "./relocate.ts";
import type { FileContext } from "./stage.ts";
import type { Piece, Rearrangement, TreeStep } from "./steps.ts";

const partsOf = ({ takes, puts, adjustments }: Rearrangement): Part[] => [...takes, ...puts, ...adjustments];

export function leftOutSoFar(tree: Rearrangement, ctx: FileContext): Set<Part> {
  const list = [holdOf(tree, ctx), keptOf(ctx)].map((folder) => markIn(folder, "left", ctx)).find(exactEntry);
  if (list === undefined) return new Set();
  const parts = partsOf(tree);
  const indexes: number[] = JSON.parse(fs.readFileSync(encodePath(list), "utf8"));
  return new Set(indexes.map((index) => parts[index] as Part));
}

export function recordLeftOut(tree: Rearrangement, left: ReadonlySet<Part>, ctx: FileContext): void {
  const list = markIn(holdOf(tree, ctx), "left", ctx);
  const indexes = partsOf(tree).flatMap((part, index) => (left.has(part) ? index : []));
  fs.writeFileSync(encodePath(`${list}.part`), JSON.stringify(indexes), { flush: true });
  fs.renameSync(encodePath(`${list}.part`), encodePath(list));
  syncAll([holdOf(tree, ctx)]);
}

export function without(tree: Rearrangement, left: ReadonlySet<Part>): Rearrangement {
  if (left.size === 0) return tree;
  const stays = (part: Part): boolean => !left.has(part);
  const { takes, puts, adjustments } = tree;
  return { ...tree, takes: takes.filter(stays), puts: puts.filter(stays), adjustments: adjustments.filter(stays) };
}

/** The parts in conflict, with the pieces that share a name or a slot with them, so that no file loses its only name. */
function toLeaveOut(tree: Rearrangement, ctx: FileContext): Set<Part> {
  const left = new Set(conflictsOf(tree, ctx).keys());
  const { takes, puts } = unmovedPieces(tree, ctx);
  const tiesOf = (piece: Piece): string[] => [piece.slot, pathOf("path", piece)];
  const tied = new Map<string, Piece[]>();
  for (const piece of [...takes, ...puts]) {
    for (const tie of tiesOf(piece)) tied.set(tie, [...(tied.get(tie) ?? []), piece]);
  }
  // The loop also reaches what it adds to the set.
  for (const part of left) {
    const others = "slot" in part ? tiesOf(part).flatMap((tie) => tied.get(tie) ?? []) : [];
    for (const other of others) left.add(other);
  }
  return left;
}

/** Any step but a divisible one is done whole or skipped whole, unless it has begun: there may be no way back. */
export function partsToLeave({ tree }: TreeStep, ctx: FileContext): Set<Part> {
  const left = leftOutSoFar(tree, ctx);
  if (!ctx.skipConflicts || exactEntry(keptOf(ctx)) || isStray(pathOf("base", tree), tree)) return left;
  if (!tree.divisible && !exactEntry(holdOf(tree, ctx))) return left;
  return new Set([...left, ...toLeaveOut(without(tree, left), ctx)]);
}

/** What a step does, or has done, once its conflicts are left out. */
export const dueOf = (step: TreeStep, ctx: FileContext): Rearrangement => without(step.tree, partsToLeave(step, ctx));

/** Names each path that a finished step has left, and where the vault has what was to go there. */
export function reportLeftOut(tree: Rearrangement, ctx: FileContext): void {
  const left = leftOutSoFar(tree, ctx);
  if (left.size === 0) return;
  const slots = new Map(tree.puts.map((piece) => [pathOf("path", piece), `${keptOf(ctx)}/${piece.slot}`]));
  for (const path of new Set(Array.from(left, (part) => pathOf("path", part)))) {
    const file = slots.get(path);
    const { values } = about(path);
    const message =
      file !== undefined && exactEntry(file)
        ? ctx.t("{path} was left, because of a change made since. What it held before is in {file}.", {
            ...values,
            file,
          })
        : ctx.t("{path} was left, because of a change made since.", values);
    ctx.fail("FILE_CHANGED", message);
  }
}
