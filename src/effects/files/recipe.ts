// The one new file, link or folder that a step can make.
import fs from "node:fs";
import { copyAttributes } from "../../foundations/disk/attributes.ts";
import { encodePath, pathOf } from "../../foundations/disk/paths.ts";
import { hasStamp, stampOf } from "../../foundations/disk/stamps.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { putInVault } from "./content.ts";
import { changedError } from "./handler.ts";
import { copyTree } from "./relocate.ts";
import { type FileContext, unlessUnsupported } from "./stage.ts";
import type { Recipe, TreeStep } from "./steps.ts";

/** The content of a large write, from its planning until its plan is approved. */
export const unstashed: WeakMap<TreeStep, Buffer> = new WeakMap();

export function stashContent(step: TreeStep, vault: string): void {
  const bytes = unstashed.get(step);
  const { recipe } = step.tree;
  if (bytes && recipe && "stashed" in recipe) putInVault(bytes, recipe.stashed, vault);
}

export const NEW_SLOT = "new";

/** Makes the piece in `folder`, and beside it a note of its stamp. `replaced` is the path whose owner it keeps. */
export function follow(recipe: Recipe, folder: string, replaced: string, ctx: FileContext): void {
  const path = `${folder}/${NEW_SLOT}`;
  if ("folder" in recipe) fs.mkdirSync(encodePath(path));
  else if ("target" in recipe) fs.symlinkSync(encodePath(pathOf("target", recipe)), encodePath(path));
  else if ("stashed" in recipe) {
    fs.copyFileSync(`${ctx.vault}/${recipe.stashed}`, encodePath(path), fs.constants.COPYFILE_FICLONE);
    const old = exactEntry(replaced);
    if (old) {
      unlessUnsupported(() => fs.chownSync(encodePath(path), Number(old.uid), Number(old.gid)));
      copyAttributes(replaced, path);
    }
  } else {
    const original = pathOf("original", recipe);
    copyTree(original, path);
    if (!hasStamp(original, recipe.stamp)) throw changedError(original, ctx);
  }
  const { mode } = recipe;
  if (mode !== undefined) unlessUnsupported(() => fs.chmodSync(encodePath(path), mode & 0o7777));
  fs.writeFileSync(encodePath(`${folder}/made`), stampOf(path, "bytes") as string);
}

export const stampOfMade = (folder: string): string => fs.readFileSync(encodePath(`${folder}/made`), "utf8");
