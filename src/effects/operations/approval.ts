import type { Meta } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { Due, Ledger } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";

function summarise({ steps, head }: Ledger, due: Due): Meta["planSummary"] {
  const kinds = new Map<string, number>();
  // Taking back a step that was cut short is a step too.
  let count = head.takenBack ? 1 : 0;
  if (head.takenBack) kinds.set("revert", 1);
  steps.forEach((step, index) => {
    if (!due(index)) return;
    count++;
    const kind = (step as { kind?: unknown } | null)?.kind;
    if (typeof kind === "string") kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  });
  return { steps: count, destructive: head.destructive, kinds: Object.fromEntries(kinds) };
}

/** Throws unless the plan matches `--expect-plan` and, if it is destructive, has been confirmed. */
export async function approve(run: OperationRun, ledger: Ledger, due: Due): Promise<void> {
  const { dryRun, expectPlan, yes } = run.options;
  if (expectPlan !== undefined && expectPlan !== ledger.head.digest) {
    throw failure("PLAN_CHANGED", "The plan is no longer the one that was reviewed.", {
      hint: "Review it again with --dry-run, and pass the new digest to --expect-plan.",
    });
  }
  if (!dryRun && ledger.head.destructive && !yes && expectPlan === undefined) {
    const answer = await run.confirm(run.result(ledger.report(due)));
    if (answer === false) throw failure("CONFIRMATION_REQUIRED", "Not confirmed, so nothing was changed.");
    if (answer === undefined) {
      throw failure("CONFIRMATION_REQUIRED", "This command is destructive and was not confirmed.", {
        hint: "Review it with --dry-run, then pass --expect-plan with its digest, or --yes.",
      });
    }
  }
  // A dry run must report a store that cannot be written. The real run finds that out when it writes.
  if (dryRun) await run.store.assertUsable();
  run.announce({ planDigest: ledger.head.digest, ...(dryRun && { planSummary: summarise(ledger, due) }) });
  run.signal.throwIfAborted();
}
