// How an effect is approved, whatever carries the calls.
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import { refusal } from "./errors.ts";
import { cancellation } from "./results.ts";
import type { ApprovalRequest, Approve, CallOptions, Input } from "./types.ts";

export interface ApprovalFacts {
  approval?: "not-needed" | "missing" | "not-asked" | "denied" | "approved" | "allowed" | "pending";
  planDigest?: string;
}

interface Steps<Answer> {
  plan(): Promise<Answer>;
  apply(planDigest: string, operationId: string): Promise<Answer>;
}

function ask(approve: Approve, request: ApprovalRequest, signal: AbortSignal | undefined): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancellation());
    if (signal?.aborted) return cancel();
    signal?.addEventListener("abort", cancel);
    Promise.resolve(request)
      .then(approve)
      .then((answer) => resolve(answer === true), reject)
      .finally(() => signal?.removeEventListener("abort", cancel));
  });
}

/** Gets the plan, has the host approve it, and applies that plan and no other. `input` holds no secrets. */
export async function applyApproved<Answer extends Envelope>(
  command: CommandManifest,
  input: Input,
  options: Pick<CallOptions, "approve" | "expectPlan" | "operationId" | "signal">,
  steps: Steps<Answer>,
  facts: ApprovalFacts = {},
): Promise<Answer> {
  if (!options.approve) {
    facts.approval = "missing";
    throw refusal("CONFIRMATION_REQUIRED", "This command has effects, and there is nobody to approve them.", {
      hint: "Give connect an approve callback, or ask for the plan alone with dryRun.",
    });
  }
  const plan = await steps.plan();
  const planDigest = plan.meta?.planDigest;
  // A plan that leaves something out, such as an unreadable file, can still be approved.
  const isPartialPlan = plan.error?.code === "PARTIAL_RESULT" && planDigest !== undefined;
  if (!plan.ok && !isPartialPlan) return plan;
  if (planDigest === undefined) throw refusal("CONTRACT_VIOLATION", "The dry run gave no meta.planDigest to approve.");

  const expected = options.expectPlan ?? planDigest;
  if (planDigest !== expected) throw refusal("PLAN_CHANGED", "The plan is not the expected one.");

  facts.planDigest = planDigest;
  const summary = plan.meta?.planSummary;
  const request = {
    operation: command.operation,
    path: [...command.path],
    effect: command.effect as ApprovalRequest["effect"],
    input: structuredClone(input),
    plan: withoutRevealed(plan).data,
    planDigest,
    warnings: plan.warnings,
    ...(plan.meta?.truncated && { truncated: plan.meta.truncated }),
    ...(summary && { summary }),
    ...(plan.meta?.replayed && { replayed: true }),
  };
  facts.approval = (await ask(options.approve, request, options.signal)) ? "approved" : "denied";
  if (facts.approval === "denied") throw refusal("APPROVAL_DENIED", "The plan was not approved.");
  return steps.apply(planDigest, options.operationId ?? crypto.randomUUID());
}
