import type { Command } from "sobre";
import * as v from "valibot";
import { removeStaleLocks, requireAccess, runLocking } from "./locks.ts";
import { repoIfLocal, repository } from "./repository.ts";
import type { Restic } from "./restic.ts";
import {
  allSnapshots,
  findSnapshot,
  nameErrors,
  readSnapshots,
  type Snapshot,
  short,
  snapshot,
  snapshotName,
  snapshotTable,
} from "./snapshots.ts";

interface Step {
  snapshots: Snapshot[];
}

/** Each run of restic derives the key anew, so a step takes as many ids as surely fit on a command line. */
const PER_STEP = 400;

const FAILED = 1;
const PARTLY_FAILED = 3;

const idsOf = ({ snapshots }: Step): string[] => snapshots.map(({ id }) => id);

async function remaining(step: Step, restic: Restic): Promise<string[]> {
  const present = new Set((await readSnapshots(restic)).map(({ id }) => id));
  return idsOf(step).filter((id) => present.has(id));
}

export const deleteSnapshots: Command = repository.mutation({
  summary: "Delete snapshots for good",
  description: "Their data takes up space until restic prune is run.",
  effect: "destructive",
  input: v.object({
    ids: v.optional(v.pipe(v.array(snapshotName), v.description("The snapshots to delete")), []),
    all: v.optional(v.pipe(v.boolean(), v.description("Delete every snapshot, from every host")), false),
  }),
  positional: ["ids"],
  output: v.object({ deleted: v.array(snapshot) }),
  errors: {
    ...nameErrors,
    SNAPSHOTS_REMAIN: { exit: 5, retryable: false, summary: "Some of the snapshots could not be deleted" },
  },
  examples: [
    { args: ["9e3eda8f", "--repo", "./repo", "--yes"] },
    { args: ["--all", "--repo", "./repo", "--dry-run"], summary: "See what would go" },
  ],
  paths: (_, ctx) => repoIfLocal(ctx),

  // The plan names each snapshot, so one that is made after it was approved is never touched.
  async plan({ ids, all }, ctx): Promise<Step[]> {
    if (all === ids.length > 0) throw ctx.error("INVALID_ARGUMENTS", "Give either the ids of snapshots or --all.");
    const [snapshots] = await Promise.all([allSnapshots(ctx), requireAccess(ctx.restic, "exclusive")]);
    ctx.restic.requireWritable();
    const named = new Set(ids.map((id) => findSnapshot(id, snapshots, ctx)));
    const chosen = snapshots.filter((one) => all || named.has(one));
    const steps: Step[] = [];
    while (chosen.length > 0) steps.push({ snapshots: chosen.splice(0, PER_STEP) });
    return steps;
  },

  // restic passes over an id that is gone already.
  repeatable: true,
  async apply(step: Step, ctx): Promise<{ kept: string[] }> {
    const call = { operands: idsOf(step), accept: [FAILED, PARTLY_FAILED] };
    const ending = await runLocking(ctx.restic, "exclusive", ["forget"], call);
    if (ctx.attempted) await removeStaleLocks(ctx.restic);
    // If a snapshot cannot be removed, restic 0.18 exits 0 and 0.19 exits 3. Neither code says which are gone.
    const kept = await remaining(step, ctx.restic);
    if (kept.length === 0) return { kept };
    if (ending.exitCode === FAILED && kept.length === step.snapshots.length) throw ctx.restic.failure(ending);
    const options = { values: { ids: kept.map(short).join(", ") }, data: { kept } };
    throw kept.length < step.snapshots.length
      ? ctx.error("SNAPSHOTS_REMAIN", "restic could not delete {ids}.", options)
      : ctx.error("RESTIC_FAILED", "restic could not delete {ids}.", options);
  },

  label: (step) => `delete ${idsOf(step).map(short).join(" ")}`,
  result: ({ done }) => ({
    deleted: done.flatMap(({ step, outcome }) => step.snapshots.filter(({ id }) => !outcome?.kept.includes(id))),
  }),
  text: ({ dryRun, deleted }, view) =>
    deleted.length === 0
      ? view.t("No snapshots to delete.")
      : `${view.bold(view.t(dryRun ? "To delete" : "Deleted"))}\n${snapshotTable(deleted, view)}`,
});
