// What must hold before a run may change anything.
import { failure } from "../../foundations/contract/failure.ts";
import type { Attempt } from "./attempt.ts";
import { inProgress, resourceInUse } from "./failures.ts";
import type { Ledger } from "./ledger.ts";
import type { Operation, Sighting, Store } from "./store.ts";

/** Sees that nobody is using the resources. Taking them later fails if anybody has since. */
export async function sightFree(store: Store, resources: readonly string[]): Promise<Sighting> {
  const seen = await store.sight(resources);
  for (const [resource, holder] of seen) if (holder && (await store.isAlive(holder))) throw resourceInUse(resource);
  return seen;
}

export async function sightIdle(store: Store, operation: Operation): Promise<Sighting> {
  if (await store.isAlive(operation.holder)) throw inProgress(operation.id);
  return sightFree(store, operation.header.resources);
}

export async function assertUntouched(store: Store, seen: Sighting): Promise<void> {
  for (const [resource, holder] of await store.sight([...seen.keys()])) {
    if (holder !== seen.get(resource)) throw resourceInUse(resource);
  }
}

/** Holds a plan against `--expect-plan`, and has a destructive one confirmed. */
export async function approve(attempt: Attempt, ledger: Ledger, due: (index: number) => boolean): Promise<void> {
  const { dryRun, expectPlan, yes } = attempt.options;
  if (expectPlan !== undefined && expectPlan !== ledger.head.digest) {
    throw failure("PLAN_CHANGED", "The plan is no longer the one that was reviewed.", {
      hint: "Review it again with --dry-run, and pass the new digest to --expect-plan.",
    });
  }
  if (!dryRun && ledger.head.destructive && !yes && expectPlan === undefined) {
    const answer = await attempt.confirm(attempt.result(ledger.report(due)));
    if (answer === false) throw failure("CONFIRMATION_REQUIRED", "Not confirmed, so nothing was changed.");
    if (answer === undefined) {
      throw failure("CONFIRMATION_REQUIRED", "This command is destructive and was not confirmed.", {
        hint: "Review it with --dry-run, then pass --expect-plan with its digest, or --yes.",
      });
    }
  }
  // The real run finds this out by writing.
  if (dryRun) await attempt.store.assertUsable();
  attempt.announce({ planDigest: ledger.head.digest });
  attempt.signal.throwIfAborted();
}
