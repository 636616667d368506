import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, json, toolOf } from "./support.js";

const MARK = { "x-secret": true };
const marked = z.string().meta(MARK);
const secretKey = (schema, more) =>
  toolOf({ go: echo(z.object({ key: schema }), { flags: { key: { secret: true } }, ...more }) });

test("a mark anywhere in a property keeps it out of argv, and only the marked part is redacted", async () => {
  const login = z.object({ host: z.string(), password: marked });
  const [given, shown] = ["hunter2", "[redacted]"].map((password) => ({ host: "db", password }));
  const cases = [
    [marked.nullable(), "hunter2", "[redacted]"],
    [z.string().meta({ id: "Token", ...MARK }), "hunter2", "[redacted]"],
    [z.array(marked), "hunter2,hunter3", ["[redacted]", "[redacted]"]],
    [login, JSON.stringify(given), shown],
    [z.array(login), JSON.stringify([given]), [shown]],
    [z.record(z.string(), login), JSON.stringify({ main: given }), { main: shown }],
    [v.nullish(v.pipe(v.string(), v.metadata(MARK))), "hunter2", "[redacted]"],
  ];
  for (const [key, text, expected] of cases) {
    const app = toolOf({ go: echo((key.kind === "schema" ? v : z).object({ key })) });
    assert.deepEqual((await json(app, ["go"], { env: { DEMO_KEY: text } })).data, { key: expected });
    assert.match((await json(app, ["go", "--key", text])).error.message, /is a secret/);
  }
});

test("a secret's default and its transformed value are redacted, and no default is published", async () => {
  const nested = toolOf({
    go: echo(z.object({ key: z.object({ password: marked.default("hunter2") }).prefault({}) })),
  });
  for (const app of [secretKey(z.string().default("hunter2")), nested]) {
    for (const args of [[], ["--describe"], ["--help"]]) {
      const { ok, stdout } = await json(app, ["go", ...args]);
      assert.ok(ok);
      assert.doesNotMatch(stdout, /hunter2/);
    }
  }
  const upper = secretKey(z.string().toUpperCase());
  assert.deepEqual((await json(upper, ["go"], { env: { DEMO_KEY: "hunter2" } })).data, { key: "[redacted]" });
});

test("a secret is redacted once trimmed, and as console.log prints it", async () => {
  const app = secretKey(z.string(), { run: ({ key }) => [key.trim(), inspect({ key })] });
  const pem = `-----BEGIN KEY-----\n${"hunter2".repeat(9)}\n${"hunter3".repeat(9)}\n-----END KEY-----`;
  for (const DEMO_KEY of [" hunter2\n", pem, 'hunter2\\"']) {
    const { ok, stdout } = await json(app, ["go"], { env: { DEMO_KEY } });
    assert.ok(ok);
    assert.doesNotMatch(stdout, /hunter/);
  }
});

test("a secret's file is read as the declared type, must be Unicode, and is never quoted", async (t) => {
  const folder = scratch(t, {
    pin: "\ufeff4821\r\n",
    wide: Buffer.from("\ufeff4821\r\n", "utf16le"),
    ansi: Buffer.from("48é", "latin1"),
    bare: Buffer.from("4821", "utf16le"),
  });
  const app = secretKey(z.number(), { run: ({ key }) => key === 4821 });
  const from = (name) => json(app, ["go", "--key-file", join(folder, name)]);
  assert.equal((await from("pin")).data, true);
  assert.equal((await from("wide")).data, true);
  for (const name of ["ansi", "bare"]) assert.equal((await from(name)).error.message, "--key-file must be UTF-8 text.");
  assert.equal((await from("hunter2")).error.message, '--key-file cannot read "…" (ENOENT).');
});

test("a text view that reaches a secret without its data cannot show it", async () => {
  let seen;
  const app = secretKey(z.string(), { run: ({ key }) => (seen = key), text: (data) => `${data} ${seen}` });
  for (const DEMO_KEY of ["hunter2", "red"])
    assert.equal((await runTool(app, ["go"], { env: { DEMO_KEY } })).stdout, "[redacted] [redacted]\n");
});

test("a misspelt flag option fails when the command is defined", () => {
  assert.throws(() => echo(z.object({ key: marked }), { flags: { key: { secrets: true } } }), /unknown key "secrets"/);
});

test("a secret variable is redacted before any command is known, and in the tool's other commands", async () => {
  const show = echo(undefined, { run: (_, ctx) => ctx.env.DEMO_KEY });
  const app = toolOf({ vault: { open: echo(z.object({ key: marked })) }, show });
  const env = { DEMO_KEY: "hunter2" };
  assert.match((await json(app, ["hunter2"], { env })).error.message, /^Unknown command "\[redacted\]"/);
  assert.equal((await json(app, ["show"], { env })).data, "[redacted]");
});
