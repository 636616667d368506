// Sends a planned write, tells whether one whose answer was lost arrived, and reverses an update.
import { isDeepStrictEqual } from "node:util";
import type { Json, PlanContext, StepContext, StepState } from "../../index.ts";
import { type HttpErrorCode, http } from "../http/index.ts";
import { contentOf, departureWarner } from "./answers.ts";
import type { Operation } from "./operation.ts";
import type { ApiRequest } from "./request.ts";
import { type ApiContext, digestOf, holds, type ResourceState, read } from "./resource.ts";
import { type Fields, pick, type ResourceWatch, type Write } from "./write-plan.ts";

export const WRITE_ERRORS = {
  NOT_UNDOABLE: { exit: 3, retryable: false, summary: "No state was read that could be sent back" },
} as const;

type Code = HttpErrorCode | keyof typeof WRITE_ERRORS;
type Context = StepContext<Code> & ApiContext;

export interface WriteOutcome {
  status?: number;
  response?: Json;
  /** The watched fields once the write was made, which the service may have tidied. */
  after?: Fields;
}

export const labelOf = ({ method, path, params }: ApiRequest): string =>
  `${method} ${path.replace(/\{([^{}]+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ""))}`;

function hasArrived({ method }: ApiRequest, { existed, to, unseen }: ResourceWatch, now: ResourceState): boolean {
  if (method === "DELETE") return existed && now.state === "absent";
  // A write that changes nothing that can be seen leaves no proof.
  const leavesProof = unseen.length === 0 && (!existed || Object.keys(to).length > 0);
  return leavesProof && now.state === "present" && holds(now.value, to);
}

async function hasChanged(
  { method }: ApiRequest,
  watch: ResourceWatch,
  now: ResourceState,
  ctx: Context,
): Promise<boolean> {
  if (now.state === "unreadable") return false;
  if (watch.existed !== (now.state === "present")) return true;
  if (method !== "DELETE") {
    return now.state === "present" && !isDeepStrictEqual(pick(now.value, Object.keys(watch.from)), watch.from);
  }
  // A resource that differs at every reading could otherwise never be deleted.
  return digestOf(now) !== watch.digest && digestOf(now) === digestOf(await read(watch, ctx));
}

export async function check({ request, watch }: Write, ctx: Context): Promise<StepState<WriteOutcome>> {
  if (!watch) return "pending";
  const now = await read(watch, ctx);
  if (ctx.attempted && hasArrived(request, watch, now)) {
    const after = now.state === "present" ? pick(now.value, Object.keys(watch.from)) : {};
    return { state: "done", outcome: { response: now.state === "present" ? now.value : null, after } };
  }
  return (await hasChanged(request, watch, now, ctx)) ? "conflict" : "pending";
}

/** The write is done, so nothing that goes wrong here may fail its step. */
async function fieldsAfter({ watch, reverse, restores }: Write, ctx: Context): Promise<Fields | undefined> {
  if (!watch || !(reverse || restores)) return undefined;
  const now = await read({ ...watch, request: reverse?.read ?? watch.request }, ctx).catch(() => undefined);
  return now?.state === "present" ? pick(now.value, Object.keys(watch.from)) : undefined;
}

export async function apply(operation: Operation, step: Write, ctx: Context): Promise<WriteOutcome> {
  const { request, watch, restores } = step;
  const answer = await http(ctx).send(request.method, request.path, request);
  const response = contentOf(answer);
  if (String(answer.status) === operation.response.status) departureWarner(operation, ctx)(response);
  const after = await fieldsAfter(step, ctx);
  const kept = Object.entries(watch?.to ?? {}).filter(([name, value]) => after && !holds(after[name], value));
  if (restores && kept.length > 0) {
    const fields = kept.map(([name]) => name).join(", ");
    ctx.fail("NOT_RESTORED", ctx.t("The service did not take back the earlier value of {fields}.", { fields }));
  }
  return { status: answer.status, response, ...(after && { after }) };
}

export function undo(
  { request, watch, reverse }: Write,
  outcome: WriteOutcome | undefined,
  ctx: PlanContext<Code>,
): Write {
  if (!watch || !reverse) {
    throw ctx.error("NOT_UNDOABLE", "{request} cannot be undone from the state that was read.", {
      values: { request: labelOf(request) },
    });
  }
  // The resource is read at its present address, and is then at the earlier one.
  const from = outcome?.after ?? { ...watch.from, ...watch.to };
  const to = pick(watch.from, Object.keys(watch.to));
  return {
    format: 1,
    request: reverse.request,
    watch: { request: reverse.read, secretFields: watch.secretFields, existed: true, from, to, unseen: [] },
    reverse: { request, read: watch.request },
    restores: true,
  };
}
