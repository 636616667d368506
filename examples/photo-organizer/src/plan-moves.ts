import { setImmediate } from "node:timers/promises";
import type { Plan, PlanContext } from "sobre";
import { type FileErrorCode, type FileStep, filePlan, pathFields } from "sobre/files";
import { ArchiveFolder } from "./archive.ts";
import { dateShot, daysApart } from "./dating.ts";
import { foldersFor, slug } from "./layout.ts";
import { Ledger } from "./ledger.ts";
import { folderId, listMedia, nameWith, within } from "./media-files.ts";
import { readMetadata } from "./metadata/read-metadata.ts";
import type { Facts } from "./report.ts";
import { groupShots, type Photo, type Shot } from "./shots.ts";

type Context = PlanContext<FileErrorCode | "UNREADABLE" | "SIDECAR_DAMAGED">;

async function readShots(dir: string, dest: string, ledger: Ledger, ctx: Context): Promise<Shot[]> {
  const files: Photo[] = listMedia(dir, dest, ctx.stateFolders, ledger);
  const unreadable = new Map<Photo, unknown>();
  for (const [at, file] of files.entries()) {
    // Reading is synchronous, which is faster, so signals need a turn now and then.
    if (at > 0 && at % 100 === 0) {
      ctx.progress(at);
      await setImmediate(undefined, { signal: ctx.signal });
    }
    Object.assign(file, await readMetadata(file).catch((error) => void unreadable.set(file, error)));
  }
  return groupShots(files, ledger).filter((shot) => {
    const error = shot.map((file) => unreadable.get(file)).find(Boolean);
    if (error) ledger.fail(pathsOf(shot), error);
    return !error;
  });
}

const pathsOf = (shot: Shot): string[] => shot.map(({ path }) => path);

function warnOfStrangers(shot: Shot, day: string | undefined, ctx: Context): void {
  for (const file of shot) {
    // A video's clock is UTC, so the next day is no sign of a stranger.
    if (!day || !file.day || file.kind === "sidecar") continue;
    if (daysApart(file.day, day) < 2) continue;
    const fields = pathFields("path", file.path);
    const values = { path: fields.path, own: file.day, day };
    ctx.warn("DATES_DIFFER", ctx.t("{path} is from {own}, but goes with its namesake from {day}.", values), fields);
  }
}

/** A shot whose date may be in a damaged sidecar must not be filed as undated. */
function requireWholeSidecars(shot: Shot, ctx: Context): void {
  const damaged = shot.find((file) => file.damage);
  if (!damaged?.damage) return;
  throw ctx.error("SIDECAR_DAMAGED", "The date in {path} cannot be read, because {damage}.", {
    values: { path: pathFields("path", damaged.path).path, damage: damaged.damage },
    hint: "Repair the sidecar, or remove it to file the photo as undated.",
  });
}

/** One group of steps for each shot, so that a conflict holds back the whole shot. */
export async function planMoves(
  { dir, dest, pattern, event }: { dir: string; dest: string; pattern: string; event?: string | undefined },
  ctx: Context,
): Promise<Plan<FileStep, Facts>> {
  const ledger = new Ledger();
  const files = filePlan(ctx);
  const archive = new Map<string, ArchiveFolder>();
  const steps: FileStep[][] = [];

  async function planShot(shot: Shot): Promise<void> {
    const keyword = shot.flatMap((file) => file.keywords ?? [])[0];
    const { day, dateSource } = dateShot(shot);
    if (!day) requireWholeSidecars(shot, ctx);
    warnOfStrangers(shot, day, ctx);
    const path = foldersFor(pattern, day, slug(event ?? keyword ?? "")).reduce(within, dest);
    const folder = archive.get(path) ?? new ArchiveFolder(path, ctx.signal);
    archive.set(path, folder);
    if (folder.id && folder.id === folderId(shot[0].folder)) {
      for (const file of shot) ledger.skip(file.path, "in-place");
      return;
    }
    const { suffix, twins } = await folder.place(shot);
    if (twins) {
      for (const [at, file] of shot.entries()) ledger.skip(file.path, "duplicate", twins[at]);
      return;
    }
    const moves = shot.map((file) => [file.path, within(path, nameWith(file, suffix))] as const);
    steps.push(moves.map(([from, to]) => ({ ...files.move(from, to), dateSource })));
    folder.take(shot, suffix);
    if (suffix) for (const [from, to] of moves) ledger.rename(from, to);
  }

  for (const shot of await readShots(dir, dest, ledger, ctx)) {
    await planShot(shot).catch((error) => ledger.fail(pathsOf(shot), error));
  }
  return { steps, facts: ledger.close(steps.length, ctx) };
}
