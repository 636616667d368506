// An overlay keeps notes in the extended attributes of what it stages. They must be read, and must not reach the root.
import type { BigIntStats } from "node:fs";
import { attributesAddon } from "../disk/attributes.ts";
import { visitUnder, withRights } from "../disk/trees.ts";
import type { Difference } from "./compare.ts";

const MARK = /^user\.overlay\.[a-z]+$/;

/** The overlay's run cannot be used, and the command must run on a copy. */
export class UnreadableMarks extends Error {}

function addonFor(path: string): NonNullable<ReturnType<typeof attributesAddon>> {
  const addon = path.isWellFormed() ? attributesAddon() : undefined;
  if (!addon) throw new UnreadableMarks();
  return addon;
}

/** Whether a staged folder was removed and made again, so that it hides all that the real one holds. */
export const isOpaque = (folder: string): boolean =>
  addonFor(folder).getAttributeSync(folder, "user.overlay.opaque")?.toString() === "y";

function clear(path: string, entry: BigIntStats): void {
  if (!entry.isFile() && !entry.isDirectory()) return;
  const addon = addonFor(path);
  for (const name of addon.listAttributesSync(path)) {
    if (MARK.test(name)) withRights(path, entry, 0o200, () => addon.removeAttributeSync(path, name));
  }
}

export function clearMarks(tree: string, differences: readonly Difference[]): void {
  const pieces = differences.filter(({ before, after }) => !(before?.isDirectory() && after?.isDirectory()));
  // Only a folder, or a file that was once in the root, is marked. So a run that only adds files needs no addon.
  if (pieces.every(({ before, after }) => !before && !after?.isDirectory())) return;
  for (const { path, after } of pieces) {
    if (after) clear(`${tree}/${path}`, after);
    if (after?.isDirectory()) visitUnder(`${tree}/${path}`, clear);
  }
}
