// What is secret, or computed, stays out of journals and digests.
import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { test } from "node:test";
import { mutation, tool } from "sobre";
import { runTool, runToolAndCrash } from "sobre/testing";
import * as v from "valibot";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { beforeStep, snapshot } from "./world.js";

const GO = ["go", "--json", "--operation-id", "k"];
const secret = (schema) => schema.meta({ "x-secret": true });

function createTool(t, declaration) {
  const state = scratch(t);
  const go = mutation({ summary: "Go", output: v.object({}), paths: [], apply() {}, ...declaration });
  const app = tool({ name: "t", version: "1", commands: { go } });
  return {
    run: async (args = GO, env = {}) => (await runTool(app, args, { state, env })).envelope,
    crash: (at) => runToolAndCrash(app, GO, { state, at }),
    stored: () =>
      snapshot(state)
        .map(([, , content]) => content)
        .join(),
  };
}

const KEY = "sk-made-up-key";
const output = z.object({ key: secret(z.string().startsWith("sk-")) });
const ways = {
  "an outcome": { output, step: () => ({}), apply: () => ({ key: KEY }) },
  "a step": { output, step: () => ({ key: KEY }) },
  "the facts": { output, plan: () => ({ steps: [1], facts: { key: KEY } }) },
  "a renamed outcome and a warning": {
    output: z.object({ logins: z.array(z.object({ pin: secret(z.number()), key: secret(z.string()) })) }),
    plan: () => [1, 2],
    apply: (_, ctx) => ctx.warn("MADE", `Made ${KEY}.`) ?? { token: KEY, number: 90817263 },
    result: ({ done }) => ({ logins: done.map(({ outcome }) => ({ key: outcome?.token, pin: outcome?.number })) }),
  },
};
for (const [way, declaration] of Object.entries(ways)) {
  test(`a secret output that comes from ${way} is never journalled, and its key replays`, async (t) => {
    for (let at = 1; at < 8; at++) {
      const { crash, stored } = createTool(t, declaration);
      await crash(at);
      assert.doesNotMatch(stored(), /made-up|90817263/);
    }
    const { run, stored } = createTool(t, declaration);
    const [first, again] = [await run(), await run()];
    assert.deepEqual([first.error, again.error, again.data, again.meta.replayed], [null, null, first.data, true]);
    assert.doesNotMatch(stored(), /made-up|90817263/);
  });
}

test("a resumed step fails rather than act on a blank where a secret was", async (t) => {
  const used = [];
  const using = (field) => ({
    output,
    plan: () => [1, 2],
    check: () => "pending",
    apply: (step, ctx) => (step === 1 ? { id: 7, key: KEY } : void used.push(ctx.outcomes[0][field])),
    result: ({ done }) => ({ key: done[0]?.outcome?.key }),
  });
  await createTool(t, using("key")).run();
  for (const [declaration, at, code] of [
    [using("id"), beforeStep(2), undefined],
    [using("key"), beforeStep(2), "STEP_CONFLICT"],
    [{ ...ways["a step"], apply: (step) => used.push(step), repeatable: true }, beforeStep(1), "STEP_CONFLICT"],
  ]) {
    const { crash, run } = createTool(t, declaration);
    await crash(at);
    assert.equal((await run()).error?.code, code);
  }
  assert.deepEqual(used, [KEY, 7]);
});

test("a dry run foresees that a resume or an undo has lost its secret", async (t) => {
  const resumed = createTool(t, { ...ways["a step"], repeatable: true });
  await resumed.crash(beforeStep(1));
  assert.match((await resumed.run([...GO, "--dry-run"])).error.message, /needs a secret/);
  const undone = createTool(t, { ...ways["an outcome"], undo: (_, { key }) => ({ revoke: key }) });
  await undone.run();
  assert.match((await undone.run(["operations", "undo", "k", "--json", "--dry-run"])).error.message, /needs a secret/);
});

test("a plan's digest is the same whatever the password, and differs with the rest", async (t) => {
  const input = v.object({ url: v.optional(v.string()), token: v.optional(v.string()) });
  const flags = { url: { env: "URL" }, token: { secret: true, env: "TOKEN" } };
  const step = ({ url, token }, ctx) => (url && ctx.secret(new URL(url).password)) ?? { header: `Bearer ${token}` };
  const { run } = createTool(t, { input, flags, step });
  const digest = async (env) => (await run([...GO, "--dry-run"], env)).meta.planDigest;
  assert.equal(await digest({ URL: "db://ana:sunshine@h/x" }), await digest({ URL: "db://ana:letmein@h/x" }));
  assert.notEqual(await digest({ URL: "db://ana:sunshine@h/x" }), await digest({ URL: "db://ana:sunshine@h/y" }));
  assert.equal(await digest({ TOKEN: "sunshine" }), await digest({ TOKEN: "letmein" }));
});

test("the journal has no quick digest of a password, and still tells one from another", async (t) => {
  const { run, stored } = createTool(t, {
    input: v.object({ url: v.string() }),
    lock: ({ url }) => url,
    step: ({ url }, ctx) => ctx.secret(new URL(url).password) ?? {},
  });
  const url = "db://ana:sunshine@h/x";
  await run([...GO, "--url", url]);
  const sha256 = (text, encoding) => createHash("sha256").update(text).digest(encoding);
  const quick = [
    sha256(url, "base64url"),
    sha256(JSON.stringify({ digests: [], input: { url }, path: ["go"] }), "hex"),
  ];
  assert.deepEqual(
    quick.filter((digest) => stored().includes(digest)),
    [],
  );
  assert.equal((await run([...GO, "--url", url])).meta.replayed, true);
  assert.equal((await run([...GO, "--url", "db://ana:letmein@h/x"])).error.code, "OPERATION_ID_REUSED");
});

let ticks = 1_700_000_000_000;
const computed = {
  zod: z.object({
    name: z.string().default(randomUUID),
    at: z.object({ ms: z.number().default(() => ticks++) }).prefault({}),
  }),
  valibot: v.object({
    name: v.optional(v.string(), randomUUID),
    at: v.optional(v.object({ ms: v.optional(v.number(), () => ticks++) }), {}),
  }),
};
for (const [library, input] of Object.entries(computed)) {
  test(`a computed default counts in no key and no plan, and a given value does (${library})`, async (t) => {
    const { run } = createTool(t, { input, step: ({ name, at }) => ({ file: `out/${name}.txt`, ms: at.ms }) });
    const approved = [...GO, "--expect-plan", (await run([...GO, "--dry-run"])).meta.planDigest];
    assert.equal((await run([...approved, "--name", "mine"])).error.code, "PLAN_CHANGED");
    assert.deepEqual([(await run(approved)).error, (await run(approved)).meta.replayed], [null, true]);
    assert.equal((await run([...GO, "--name", "mine"])).error.code, "OPERATION_ID_REUSED");
  });
}

test("what stands beside a secret counts in a key, a plan and an undo, and the secret does not", async (t) => {
  const reached = [];
  const { run, stored } = createTool(t, {
    input: z.object({ db: z.object({ host: z.string(), password: secret(z.string()) }) }),
    step: () => "create",
    apply: (step, ctx) => void reached.push(`${step} ${ctx.secrets.db.host}`),
    undo: () => "drop",
  });
  const at = (host, password = "sunshine") => ({ T_DB: JSON.stringify({ host, password }) });
  const approved = [...GO, "--expect-plan", (await run([...GO, "--dry-run"], at("test"))).meta.planDigest];
  assert.equal((await run(approved, at("live"))).error.code, "PLAN_CHANGED");
  assert.equal((await run(approved, at("test", "rotated"))).error, null);
  assert.equal((await run(GO, at("test"))).meta.replayed, true);
  assert.equal((await run(GO, at("live"))).error.code, "OPERATION_ID_REUSED");

  const undo = ["operations", "undo", "k", "--json"];
  assert.match((await run(undo, at("live"))).error.message, /input db of operation k was {"host":"test"}/);
  assert.equal((await run(undo, at("test"))).error, null);
  assert.deepEqual(reached, ["create test", "drop test"]);
  assert.doesNotMatch(stored(), /sunshine|rotated/);
});
