import { userInfo } from "node:os";
import { dump } from "js-yaml";
import * as v from "valibot";
import { APPROVAL_NOT_FOUND } from "../../../calling/gateway/queue.ts";
import { type Approval, type ApprovalQueue, openApprovals } from "../../../composition/serve.ts";
import { commandText } from "../../../foreign/exec/index.ts";
import { described } from "../../../foundations/codec/described.ts";
import { type Command, type Context, group, list, mutation, query, type View } from "../../../index.ts";

const input = v.object({ id: described(v.string(), "The id that sobre approvals list shows") });
const errors = { APPROVAL_NOT_FOUND };

const brief = v.object({
  id: v.string(),
  caller: v.string(),
  operation: v.string(),
  effect: v.picklist(["write", "destructive"]),
  askedAt: v.string(),
});
const whole = v.object({
  ...brief.entries,
  folder: described(v.string(), "The folder that relative paths start from"),
  input: v.record(v.string(), v.unknown()),
  plan: described(v.unknown(), "The data of the dry run"),
  planDigest: v.string(),
  warnings: v.array(v.string()),
  truncated: v.optional(v.array(v.object({ path: v.string(), kept: v.number(), total: v.number() }))),
});

async function inQueue<Result>(
  { env }: Pick<Context, "env">,
  use: (queue: ApprovalQueue) => Promise<Result>,
): Promise<Result> {
  const queue = openApprovals(env);
  try {
    return await use(queue);
  } finally {
    await queue.close();
  }
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a number that has no name.
    return `${process.getuid?.()}`;
  }
}

/** Nothing is cut to fit the terminal, because what is left out would be approved unseen. */
function planText({ plan, warnings, ...facts }: v.InferOutput<typeof whole>, view: View): string {
  const uncut = (value: unknown): string => dump(value, { lineWidth: -1, noRefs: true, skipInvalid: true }).trimEnd();
  const shown = facts.operation === "shell.run" ? commandText(plan as never, view) : uncut(plan);
  return `${uncut({ ...facts, ...(warnings.length > 0 && { warnings }) })}\n\n${view.bold("plan")}\n${view.indent(shown)}`;
}

function decision(verdict: "approved" | "denied", summary: string): Command {
  return mutation({
    summary,
    input,
    positional: ["id"],
    output: v.object({ decision: v.literal(verdict), ...brief.entries }),
    errors,
    async step({ id }, ctx) {
      const { caller, operation, effect, askedAt } = await inQueue(ctx, (queue) => queue.show(id));
      return { decision: verdict, id, caller, operation, effect, askedAt };
    },
    apply: ({ id }, ctx) => inQueue(ctx, (queue) => queue.decide(id, verdict, userName())),
    async check({ id }, ctx) {
      const waiting = await inQueue(ctx, (queue) => queue.list());
      return ctx.attempted && !waiting.some((one) => one.id === id) ? { state: "done", outcome: undefined } : "pending";
    },
  });
}

const withdraw = mutation({
  summary: "Take back the approval of a plan that no gateway is applying",
  input,
  positional: ["id"],
  output: brief,
  errors,
  async step({ id }, ctx) {
    const { caller, operation, effect, askedAt, warnings } = await inQueue(ctx, (queue) => queue.showApproved(id));
    if (warnings.length > 0) ctx.warn("PARTLY_DONE", "A gateway had begun this plan, and what it did is not undone.");
    return { id, caller, operation, effect, askedAt };
  },
  apply: ({ id }, ctx) => inQueue(ctx, (queue) => queue.withdraw(id, userName())),
  repeatable: true,
});

export default group({
  summary: "Decide on the plans that wait in a gateway's queue",
  commands: {
    list: list({
      summary: "List the plans that wait for approval, oldest first",
      item: brief,
      run: (_, ctx): Promise<Approval[]> => inQueue(ctx, (queue) => queue.list()),
      examples: [{ args: [] }],
    }),
    show: query({
      summary: "Show one plan, and who asked for it",
      input,
      positional: ["id"],
      output: whole,
      errors,
      run: ({ id }, ctx) => inQueue(ctx, (queue) => queue.show(id)),
      text: planText,
    }),
    approve: decision("approved", "Approve exactly that plan, once. The gateway then applies it"),
    deny: decision("denied", "Deny a plan"),
    withdraw,
  },
});
