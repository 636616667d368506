// Says in words what an undo does to each path.
import { pathOf } from "../../foundations/disk/paths.ts";
import { hasStamp } from "../../foundations/disk/stamps.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { duePieces, holdOf, keptOf } from "./hold.ts";
import { isReachable } from "./obstacles.ts";
import { stampOfMade } from "./recipe.ts";
import type { FileContext } from "./stage.ts";
import type { Adjustment, Piece, Rearrangement } from "./steps.ts";

const placeOf = (part: Piece | Adjustment): string => pathOf("path", part);

/** A folder's time alone is left out, since it changes with whatever the folder holds. */
function settingsOf({ path, from, to }: Adjustment): string[] {
  return [
    ...(from.mode !== to.mode ? [`restore the mode of ${path}`] : []),
    ...(from.uid !== to.uid || from.gid !== to.gid ? [`restore the owner of ${path}`] : []),
  ];
}

/** One line for each change of a rearrangement that reverses another. */
export function reversalsOf({
  takes,
  puts,
  adjustments,
}: Pick<Rearrangement, "takes" | "puts" | "adjustments">): string[] {
  const origins = new Map(takes.map((piece) => [piece.slot, piece]));
  const returning = new Set(puts.map(({ slot }) => slot));
  const removed = new Map(takes.filter(({ slot }) => !returning.has(slot)).map((piece) => [placeOf(piece), piece]));
  const arrivals = puts.map((piece) => {
    const origin = origins.get(piece.slot);
    if (origin) return `move ${origin.path} back to ${piece.path}`;
    return removed.delete(placeOf(piece)) ? `replace ${piece.path} with its earlier version` : `restore ${piece.path}`;
  });
  const removals = Array.from(removed.values(), ({ path }) => `remove ${path}`);
  return [...removals, ...arrivals, ...adjustments.flatMap(settingsOf)];
}

/** The same for taking back an interrupted rearrangement: the pieces that have moved, less those that cannot go back. */
export function reversalsOfBegun(tree: Rearrangement, ctx: FileContext): string[] {
  const hold = [holdOf(tree, ctx), keptOf(ctx)].find(exactEntry);
  if (hold === undefined) return [];
  const isHeld = ({ slot }: Piece): boolean => exactEntry(`${hold}/${slot}`) !== undefined;
  const isIntact = (piece: Piece): boolean =>
    isReachable(piece) && hasStamp(placeOf(piece), piece.stamp ?? stampOfMade(hold));
  const takes = duePieces(tree, hold, ctx).filter((piece) => !isHeld(piece) && isIntact(piece));
  const slots = new Set(takes.map(({ slot }) => slot));
  const vacated = new Set(takes.map(placeOf));
  const isFree = (piece: Piece): boolean =>
    isReachable(piece) && (vacated.has(placeOf(piece)) || !exactEntry(placeOf(piece)));
  const puts = tree.takes.filter((piece) => (isHeld(piece) || slots.has(piece.slot)) && isFree(piece));
  // Folders are adjusted only once the hold has gone to the vault.
  return reversalsOf({ takes, puts, adjustments: hold === keptOf(ctx) ? tree.adjustments : [] });
}
