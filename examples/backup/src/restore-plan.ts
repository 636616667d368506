import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PlanContext } from "sobre";
import { folderOf, isWithin, realPathOf, writableDevice } from "./folders.ts";
import { inspect, versionOf } from "./placing.ts";
import type { Restic } from "./restic.ts";

export const targetErrors = {
  FILE_EXISTS: { exit: 3, retryable: false, summary: "Something is in the way of a restored file" },
  TARGET_UNUSABLE: { exit: 3, retryable: false, summary: "The target is not a folder that can be written to" },
} as const;

export interface Restoration {
  snapshotId: string;
  target: string;
  files: number;
  totalBytes: number;
  /** Each file that may be overwritten, with the version of it that was seen. */
  replaceable: [path: string, version: string][];
  /** The snapshot's paths that would land in a folder that is in use. */
  leftOut?: string[];
}

interface Node {
  message_type: string;
  type: string;
  path: string;
  size?: number;
}

type Context = Pick<PlanContext<keyof typeof targetErrors>, "error" | "stateFolders" | "t" | "warn"> & {
  restic: Restic;
};

function requireWritable(folder: string, ctx: Context): number {
  const device = writableDevice(folder);
  if (device !== undefined) return device;
  throw ctx.error("TARGET_UNUSABLE", "{folder} is not a folder that can be written to.", { values: { folder } });
}

/** Old files among those of a live journal or repository would damage it. */
function foldersInUse({ stateFolders, restic }: Context): string[] {
  const repository = folderOf(restic.repo);
  return [...stateFolders, ...(repository === undefined ? [] : [realPathOf(repository)])];
}

/** Compares a snapshot's listing with what the target holds now. */
export async function planRestoration(
  snapshotId: string,
  target: string,
  overwrite: boolean,
  ctx: Context,
): Promise<Restoration> {
  const device = requireWritable(target, ctx);
  const inUse = foldersInUse(ctx);
  const realTarget = realPathOf(target);
  if (inUse.some((folder) => isWithin(realTarget, folder))) {
    throw ctx.error("TARGET_UNUSABLE", "{target} is in the repository or in a state folder.", { values: { target } });
  }
  const leftOut: string[] = [];
  const plan: Restoration = { snapshotId, target, files: 0, totalBytes: 0, replaceable: [], leftOut };
  function leaveOut({ path }: Node): void {
    const fields = { path: join(target, path) };
    leftOut.push(path);
    ctx.warn(
      "FOLDER_IN_USE",
      ctx.t("{path} is in use, so it is left out. Restore to another folder to get it.", fields),
      fields,
    );
  }
  // Folders of the snapshot that the target has too. Nothing can be in the way elsewhere.
  const shared = new Set(["/"]);
  await ctx.restic.look<Node>(["ls"], {
    operands: [snapshotId],
    onMessage(node) {
      if (node.message_type !== "node") return;
      if (leftOut.some((folder) => isWithin(node.path, folder))) return;
      const path = join(target, node.path);
      const mayBeTaken = shared.has(dirname(node.path));
      const present = mayBeTaken ? inspect(path) : undefined;
      // Replacing a link on the way to such a folder would cut its user off from it.
      const linked = present?.isSymbolicLink() && existsSync(path) ? realPathOf(path) : undefined;
      const landing = join(realTarget, node.path);
      if (inUse.some((folder) => folder === landing || (linked && isWithin(folder, linked)))) return leaveOut(node);
      if (node.type === "file") plan.files++;
      plan.totalBytes += node.size ?? 0;
      if (!mayBeTaken) return;
      const values = { path };
      if (!present?.isDirectory() && requireWritable(dirname(path), ctx) !== device) {
        throw ctx.error("TARGET_UNUSABLE", "{path} is on another file system than the target.", { values });
      }
      if (!present) return;
      if (present.isDirectory() && node.type === "dir") shared.add(node.path);
      else if (present.isDirectory()) {
        throw ctx.error("FILE_EXISTS", "{path} is a folder, which a file never replaces.", { values });
      } else if (overwrite) plan.replaceable.push([path, versionOf(present)]);
      else {
        throw ctx.error("FILE_EXISTS", "{path} exists.", {
          values,
          hint: "Restore to another folder, or give --overwrite.",
        });
      }
    },
  });
  return plan;
}
