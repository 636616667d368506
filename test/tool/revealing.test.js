import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import fc from "fast-check";
import { list, mutation, query } from "sobre";
import { toEvidence } from "sobre/evidence";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";
import { json, ndjson, toolOf } from "./support.js";

const withToken = { summary: "Use", input: v.object({ token: v.string() }), flags: { token: { secret: true } } };

async function logged(token, spell) {
  const run = (input, ctx) => ctx.log(spell(input.token)) ?? {};
  const app = toolOf({ x: query({ ...withToken, output: v.object({}), run }) });
  return (await runTool(app, ["x"], { env: { DEMO_TOKEN: token } })).stderr;
}

test("a secret inside base64 is masked wherever it starts", async () => {
  const token = fc.string({ minLength: 8, maxLength: 90, unit: "grapheme" });
  const encodings = fc.constantFrom("base64", "base64url");
  const property = fc.asyncProperty(
    token,
    fc.string(),
    fc.string(),
    encodings,
    async (secret, before, after, encoding) => {
      const whole = Buffer.from(before + secret + after).toString(encoding);
      const left = (await logged(secret, () => whole)).trim().replaceAll("[redacted]", "");
      // All that may be left is the text around it, and one shared digit and the padding at each end.
      assert.ok(left.length <= Math.ceil((Buffer.byteLength(before + after) * 4) / 3) + 4, left);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.SOBRE_ROUNDS ?? 60) });
});

test("a secret is masked in the spellings of forms, URLs, shells, HTML and dumps", async () => {
  const spellings = [
    (text) => new URLSearchParams({ t: text }).toString(),
    (text) => Object.assign(new URL("postgres://ana@db"), { password: text }).href,
    (text) => encodeURIComponent(btoa(`ana:${text}`)),
    (text) => Buffer.from(text).toString("hex"),
    (text) => inspect(Buffer.from(text)),
    (text) => inspect({ text }),
    (text) => JSON.stringify(JSON.stringify({ text })),
    (text) => `'${text.replaceAll("'", "'\\''")}'`,
  ];
  for (const spell of spellings) assert.match(await logged(`p ñ'"\`&/?>>w0rd!`, spell), /\[redacted\]/, `${spell}`);
  const wrapped = (text) => btoa(text).replace(/.{76}/g, "$& ");
  assert.doesNotMatch(await logged("0123456789abcdefg".repeat(12), wrapped), /\w{21}/);
});

test("redaction that changes data or an item warns once, and none warns never", async () => {
  const host = v.object({ host: v.string() });
  const app = toolOf({
    one: query({ ...withToken, output: host, run: () => ({ host: "postgres.internal" }) }),
    many: list({ ...withToken, item: host, run: () => [{ host: "postgres.a" }, { host: "postgres.b" }] }),
  });
  const options = { env: { DEMO_TOKEN: "postgres" } };
  for (const command of ["one", "many"]) {
    assert.deepEqual(
      (await json(app, [command], options)).warnings.map((line) => line.split(":")[0]),
      ["REDACTED"],
    );
    assert.equal((await ndjson(app, [command], options)).events.at(-2).code, "REDACTED");
    assert.match((await runTool(app, [command], options)).stderr, /REDACTED/);
    assert.deepEqual((await json(app, [command], { env: { DEMO_TOKEN: "another" } })).warnings, []);
  }
});

const KEY = "open sesame";
const app = toolOf({
  token: query({
    ...withToken,
    output: v.object({ token: v.string() }),
    reveals: ["token"],
    run: ({ token }, ctx) => ctx.log(`Found ${token}`) ?? { token },
    text: ({ token }) => token,
  }),
  create: mutation({
    summary: "Make a key",
    output: v.object({ name: v.string(), key: v.optional(v.string()) }),
    reveals: ["key"],
    step: () => ({ name: "ci" }),
    apply: () => ({ key: KEY }),
  }),
});

test("a revealed secret reaches its direct caller, and neither a log nor a model", async () => {
  const options = { env: { DEMO_TOKEN: KEY } };
  const text = await runTool(app, ["token"], options);
  assert.deepEqual([text.stdout, text.stderr], [`${KEY}\n`, "Found [redacted]\n"]);
  const { envelope } = await runTool(app, ["token", "--json"], options);
  assert.deepEqual(
    [envelope.data, envelope.warnings, envelope.meta],
    [{ token: KEY }, [], { revealed: ["data.token"] }],
  );
  assert.doesNotMatch(toEvidence(envelope).text, /sesame/);
});

test("a new key is given once, and is neither journalled nor replayed", async (t) => {
  const state = scratch(t);
  const create = () => json(app, ["create", "--operation-id", "a"], { state });
  assert.equal((await create()).data.key, KEY);
  const again = await create();
  assert.deepEqual([again.data.key, again.meta.replayed, again.meta.revealed], ["[redacted]", true, undefined]);
  for (const file of readdirSync(state, { recursive: true, withFileTypes: true }).filter((each) => each.isFile()))
    assert.ok(!readFileSync(join(file.parentPath, file.name)).includes(KEY), file.name);
});

test("revealing a field that does not exist is refused when the command is declared", () => {
  assert.throws(() => query({ summary: "X", output: v.object({}), reveals: ["tokn"], run() {} }), /"tokn"/);
});
