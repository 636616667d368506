import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, runNode, scratch } from "../support/process.js";

const source = `import { mutation, type PlanContext, scope, type StepContext } from "sobre";
import * as v from "valibot";

const refusal = { exit: 3, retryable: false } as const;
const shared = scope({ options: v.object({ repo: v.string() }), errors: { CLOSED: refusal } });
const base = { summary: "S", input: v.object({ dir: v.string() }), output: v.object({}), errors: { GONE: refusal } };
const refuse = (ctx: PlanContext<"CLOSED" | "GONE">, code: "CLOSED" | "GONE") => ctx.error(code, "");

shared.mutation({
  ...base,
  paths: ["dir", "repo"],
  contents: ["repo"],
  step: (_input, ctx) => ({ message: refuse(ctx, "GONE").message }),
  apply: (_step, ctx) => void ctx.error(ctx.attempted ? "CLOSED" : "GONE", ""),
});
shared.mutation({ ...base, paths: (_input, ctx) => (ctx.options.repo ? ["repo"] : []), step: () => 1, apply() {} });
// @ts-expect-error
shared.mutation({ ...base, paths: ["rpeo"], step: () => 1, apply() {} });
// @ts-expect-error
shared.mutation({ ...base, step: (_input, ctx) => ctx.error("OPEN", "").code, apply() {} });

const summary = "S";
const output = v.object({ name: v.string(), id: v.number() });
const step = () => ({ name: "a" });
mutation({ summary, output, step, apply: async () => ({ id: 1 }) });
mutation({ summary, output, plan: () => ({ steps: [1], facts: { name: "a", id: 1 } }), apply() {} });
mutation({ summary, output, step, apply: (_step, ctx) => ({ id: ctx.key.length }) });
mutation({ summary, output, plan: async (_input) => ({ steps: [1], facts: { name: "a", id: 1 } }), apply(_: number) {} });
// @ts-expect-error
mutation({ summary, output, plan: async (_input) => [1], apply(_step) {} });
// @ts-expect-error
mutation({ summary, output, step: (_input) => ({ name: "a" }), apply: async (_step) => ({ di: 1 }) });
// @ts-expect-error: nothing gives the id
mutation({ summary, output, step, apply() {} });
// @ts-expect-error: the id can never be a number
mutation({ summary, output, step, apply: () => ({ id: "1" }) });
// @ts-expect-error: a plan's data is its facts
mutation({ summary, output, plan: () => [{ name: "a", id: 1 }], apply() {} });

const made = { summary, output, step, apply: () => ({ id: 1 }) };
mutation({ ...made, assigned: ["id"], result: ({ done }) => ({ name: "a", id: done[0]?.outcome?.id }) });
// @ts-expect-error: a dry run has no outcome
mutation({ ...made, result: ({ done }) => ({ name: "a", id: done[0]?.outcome?.id }) });
// @ts-expect-error
mutation({ ...made, assigned: ["di"] });

// @ts-expect-error
mutation({ ...base, plan: () => [{ when: { at: [new Date()] } }], apply() {} });
// @ts-expect-error
mutation({ ...base, step, apply: async () => new Map<string, string>() });
// @ts-expect-error
mutation({ ...base, step, apply() {}, run: () => ({}) });

const token = { ...base, input: v.object({ token: v.string() }), step };
const helper = (ctx: StepContext) => ctx.secrets.anything;
mutation({ ...token, apply: (_step, ctx) => [ctx.secrets.token, helper(ctx), ctx.outcomes[0].id] });
// @ts-expect-error
mutation({ ...token, apply: (_step, ctx) => ctx.secrets.tokne });
`;

test("a mutation's types know its scope, and catch what would fail after its effect", async (t) => {
  const cwd = scratch(t, { "package.json": '{"type":"module"}', "scoped.ts": source });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const args = "--noEmit --strict --skipLibCheck --module nodenext --types node scoped.ts".split(" ");
  const { code, stdout } = await runNode(join(root, "node_modules/typescript/bin/tsc"), args, { cwd });
  assert.deepEqual([stdout, code], ["", 0]);
});
