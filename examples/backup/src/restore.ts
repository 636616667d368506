import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Command, PlanContext } from "sobre";
import * as v from "valibot";
import { removeStaleLocks, requireAccess, runLocking } from "./locks.ts";
import { discard, place } from "./placing.ts";
import { path, repoIfLocal, repository } from "./repository.ts";
import { excluding, type Restic } from "./restic.ts";
import { planRestoration, type Restoration, targetErrors } from "./restore-plan.ts";
import { allSnapshots, count, findSnapshot, nameErrors, short, snapshotName } from "./snapshots.ts";

type Message =
  | { message_type: "status" | "summary"; bytes_restored?: number; bytes_skipped?: number }
  | { message_type: "error"; error: { message: string } };

/** restic checks what an earlier attempt left in the folder, and fetches only the rest. */
async function fetchInto(
  folder: string,
  { snapshotId, totalBytes, leftOut = [] }: Restoration,
  ctx: Pick<PlanContext, "progress"> & { restic: Restic },
): Promise<void> {
  let cause: string | undefined;
  const ending = await runLocking<Message>(
    ctx.restic,
    "shared",
    ["restore", `--target=${folder}`, ...leftOut.map(excluding)],
    {
      operands: [snapshotId],
      accept: [1],
      onMessage(message) {
        if (message.message_type === "error") cause ??= message.error.message;
        else {
          ctx.progress(Math.min((message.bytes_restored ?? 0) + (message.bytes_skipped ?? 0), totalBytes), totalBytes);
        }
      },
    },
  );
  // Its last words only count the errors.
  if (ending.exitCode !== 0) throw ctx.restic.failure({ ...ending, reason: cause ?? ending.reason });
}

/** restic does not sync what it restores, and after a power cut an unsynced file may be empty. */
async function syncDisk(folder: string, ctx: Pick<PlanContext, "exec">): Promise<void> {
  const { exitCode, stderr } = await ctx.exec(process.platform === "linux" ? ["sync", "-f", "--", folder] : ["sync"]);
  if (exitCode !== 0) throw new Error(stderr);
}

const withPath = v.object({ path: v.string() });

export const restore: Command = repository.mutation({
  summary: "Restore a snapshot into a folder",
  description: "It overwrites nothing without --overwrite, and no file appears in its place until it is whole.",
  effect: "destructive",
  input: v.object({
    snapshot: v.pipe(snapshotName, v.description("A snapshot's id, or latest")),
    target: path("The folder to restore into"),
    overwrite: v.optional(v.pipe(v.boolean(), v.description("Replace files that are there, once confirmed")), false),
  }),
  positional: ["snapshot", "target"],
  flags: { target: { path: true } },
  output: v.object({
    snapshotId: v.string(),
    target: v.string(),
    files: count,
    totalBytes: count,
    overwritten: v.array(v.string()),
  }),
  errors: { ...nameErrors, ...targetErrors },
  warnings: { FILE_KEPT: withPath, FOLDER_IN_USE: withPath },
  examples: [{ args: ["latest", "./restored", "--repo", "./repo"] }],
  paths: (_, ctx) => ["target", ...repoIfLocal(ctx)] as const,
  lock: ({ target }) => ({ path: target }),
  autoResume: true,
  progressUnit: "bytes",

  async plan({ snapshot, target, overwrite }, ctx) {
    const [snapshots] = await Promise.all([allSnapshots(ctx), requireAccess(ctx.restic, "shared")]);
    const step = await planRestoration(findSnapshot(snapshot, snapshots, ctx).id, target, overwrite, ctx);
    return { steps: [step], destructive: step.replaceable.length > 0 };
  },

  repeatable: true,
  async apply(step: Restoration, ctx): Promise<{ kept: string[] }> {
    const { target, replaceable } = step;
    const staging = join(target, `.backup-${ctx.key}`);
    mkdirSync(staging, { recursive: true });
    try {
      await fetchInto(staging, step, ctx);
      if (ctx.attempted) await removeStaleLocks(ctx.restic);
      await syncDisk(staging, ctx);
      ctx.boundary("fetched");
      const kept = [...place(staging, target, new Map(replaceable))];
      await syncDisk(target, ctx);
      ctx.boundary("placed");
      for (const path of kept) {
        ctx.fail("FILE_KEPT", ctx.t("{path} changed after the plan, so it was kept.", { path }), { path });
      }
      return { kept };
    } finally {
      discard(staging);
    }
  },

  counts: ({ files }) => ({ completed: files }),
  label: ({ snapshotId, target }) => `restore ${short(snapshotId)} into ${target}`,
  result({ steps, done }) {
    const { replaceable, leftOut, files, ...planned } = steps[0] as Restoration;
    const kept = new Set(done[0]?.outcome?.kept);
    return {
      ...planned,
      files: Math.max(0, files - kept.size),
      overwritten: replaceable.map(([path]) => path).filter((path) => !kept.has(path)),
    };
  },
  text({ dryRun, snapshotId, target, files, totalBytes, overwritten }, view) {
    const values = { id: short(snapshotId), target, files: view.count(files), size: view.size(totalBytes) };
    const summary = dryRun
      ? "Would restore {id} into {target} (files: {files}, {size})."
      : "Restored {id} into {target} (files: {files}, {size}).";
    const heading = view.bold(view.t(dryRun ? "To overwrite" : "Overwritten"));
    return [view.t(summary, values), ...(overwritten.length > 0 ? [heading, view.tree(overwritten)] : [])].join("\n");
  },
});
