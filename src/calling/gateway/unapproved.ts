// The answers for a plan that has not been approved. Each one carries the plan.
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import type { AuditFacts } from "../client/audit.ts";
import { refusal } from "../client/errors.ts";
import { refused } from "../client/results.ts";
import type { ApprovalRequest } from "../client/types.ts";
import { onlyPlan } from "./intents.ts";
import { type Job, partlyDoneOf, type Review } from "./job.ts";
import type { GatewayAnswer } from "./order.ts";

const RETRY_MS = 5000;

function planOf(request: ApprovalRequest, schemaVersion: string): GatewayAnswer {
  const { operation, plan: data, warnings, planDigest, truncated } = request;
  const meta = { planDigest, ...(truncated && { truncated }) };
  return { schemaVersion, operation, ok: true, data, error: null, warnings, meta, exitCode: EXIT.ok, stderr: "" };
}

const withPlan = (failure: Failure, plan: GatewayAnswer): GatewayAnswer =>
  onlyPlan(refused(failure, plan.operation, { ...plan, exitCode: undefined }), "This call has done nothing.");

/** With nobody to ask and no queue. */
export const nobodyToAsk = (request: ApprovalRequest, version: string): GatewayAnswer =>
  onlyPlan(planOf(request, version), `A person must approve it, or allow ${request.operation}.`);

export const declined = (request: ApprovalRequest, version: string, hint?: string): GatewayAnswer =>
  withPlan(refusal("APPROVAL_DENIED", "The plan was not approved.", { hint }), planOf(request, version));

export const asking = (request: ApprovalRequest, version: string, question: unknown): GatewayAnswer => ({
  ...withPlan(refusal("APPROVAL_PENDING", "A person must approve this plan."), planOf(request, version)),
  question,
});

export const howToApprove = ({ ticket }: Review): string =>
  `A person can read it with: sobre approvals show ${ticket}, and approve it with: sobre approvals approve ${ticket}`;

/** `operationId` is the one that the caller gave, which it must give again. */
export function queued(
  { id, operation, planDigest, review }: Job,
  version: string,
  operationId?: string,
): GatewayAnswer {
  const shown = review as Review;
  const failure = refusal(
    "APPROVAL_PENDING",
    "The plan waits for a person's approval, and is applied once it has it.",
    {
      hint: `${howToApprove(shown)}. Then make the same call again for the result.`,
      details: { approval: shown.ticket, job: id },
      retryAfterMs: RETRY_MS,
    },
  );
  const plan = planOf({ ...shown, operation, planDigest, path: [], input: {} }, version);
  return withPlan(failure, operationId === undefined ? plan : { ...plan, meta: { ...plan.meta, operationId } });
}

export const denialOf = ({ review, planDigest, operationId }: Job): Partial<AuditFacts> => ({
  approval: "denied",
  approver: review?.decidedBy,
  planDigest,
  operationId,
});

export const denied = (job: Job, schemaVersion?: string): GatewayAnswer =>
  refused(
    refusal("APPROVAL_DENIED", "A person denied the plan.", { hint: "To ask again, give a new operation id." }),
    job.operation,
    { schemaVersion, ...partlyDoneOf(job) },
  );
