import type { Plan, PlanContext } from "sobre";
import { type FileErrorCode, type FileStep, filePlan } from "sobre/files";
import { Copies } from "./copies.ts";
import { Ledger } from "./ledger.ts";
import { folderId, listMedia } from "./media-files.ts";
import type { Facts } from "./report.ts";
import { groupShots } from "./shots.ts";

/** A shot goes only if one shot that stays has all its files, so that no sidecar or RAW file is left alone. */
export async function planDeletes(
  { dir, dest }: { dir: string; dest: string },
  ctx: PlanContext<FileErrorCode | "UNREADABLE">,
): Promise<Plan<FileStep, Facts>> {
  const ledger = new Ledger();
  const files = filePlan(ctx);
  const kept = new Copies(ctx.signal);
  const steps: FileStep[][] = [];
  const hasArchive = folderId(dest) !== undefined && folderId(dest) !== folderId(dir);
  for (const shot of hasArchive ? groupShots(listMedia(dest, dir, ctx.stateFolders)) : []) kept.add(shot);

  // Of equal shots the fullest stays, and then `IMG_1.jpg` rather than `IMG_1 copy.jpg`.
  const shots = groupShots(listMedia(dir, dest, ctx.stateFolders, ledger), ledger);
  for (const shot of shots.sort((a, b) => b.length - a.length || a[0].path.length - b[0].path.length)) {
    const paths = shot.map(({ path }) => path);
    try {
      const twins = await kept.find(shot);
      if (twins) steps.push(await Promise.all(paths.map((path, at) => files.deleteDuplicate(path, twins[at] ?? ""))));
      else kept.add(shot);
    } catch (error) {
      ledger.fail(paths, error);
    }
  }
  return { steps, facts: ledger.close(steps.length, ctx), destructive: steps.length > 0 };
}
