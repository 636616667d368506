import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { generateText, stepCountIs } from "ai";
import { toTools } from "sobre/ai";
import { connect } from "sobre/client";
import { root, runNode, scratch } from "../support/process.js";
import { mockModel } from "./mock-model.js";
import { notes } from "./session.js";

/** Has a model make some calls, and gives what it was told of each, and the notes at the end. */
async function converse(t, calls, { onConnection, ...options } = {}) {
  const cwd = scratch(t, { "notes.txt": "old\n" });
  const connection = await connect(notes, { cwd, env: { SOBRE_STATE: scratch(t) }, approve: onConnection });
  const model = mockModel((_, turn) => calls[turn] ?? "Done.");
  await generateText({ model, tools: await toTools(connection, options), prompt: "Go.", stopWhen: stepCountIs(9) });
  const { prompt, tools } = model.doGenerateCalls.at(-1);
  const told = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output.value);
  return { told, tools, written: readFileSync(join(cwd, "notes.txt"), "utf8") };
}

test("a model is given bounded evidence, and only plans when nobody can approve", async (t) => {
  const calls = [
    ["notes_flood", {}],
    ["notes_wipe", {}],
    ["notes_wipe", { yes: true }],
  ];
  const { told, tools, written } = await converse(t, calls, { maxBytes: 2000 });
  assert.ok(told[0].startsWith("<evidence") && told[0].length <= 2000);
  assert.match(told[1], /NOT_APPLIED[\s\S]*dryRun: true/);
  assert.match(told[2], /error: INVALID_ARGUMENTS/);
  assert.deepEqual(Object.keys(tools.find(({ name }) => name === "notes_login").inputSchema.properties), ["user"]);
  assert.equal(written, "old\n");
});

for (const where of ["approve", "onConnection"]) {
  test(`the host's callback (${where}) decides on each plan, and a repeated call applies once`, async (t) => {
    const plans = [];
    const decide = ({ effect, plan }) => plans.push(plan) && effect === "write";
    const add = ["notes_add", { text: "new" }];
    const { told, written } = await converse(t, [["notes_wipe", {}], add, add], { [where]: decide });
    assert.deepEqual(plans[0], { dryRun: true, lines: ["old"] });
    assert.match(told[0], /error: APPROVAL_DENIED/);
    assert.equal(written, "old\nnew\n");
  });
}

test("mistakes in the calling code throw", async () => {
  await assert.rejects(toTools(await connect(["./no-such-tool"])), /not connected: START_FAILED/);
  await assert.rejects(toTools(await connect(notes), { allow: ["note.*"] }), /no operation "note\.\*"/);
});

test("without the SDK, the error gives the install command", async (t) => {
  const script = 'const { toTools } = await import("./dist/ai.js"); await toTools({ manifest: {} });';
  const folder = scratch(t, { "package.json": '{"type":"module"}', "node_modules/.keep": "", "main.js": script });
  cpSync(join(root, "dist"), join(folder, "dist"), { recursive: true, filter: (path) => !path.endsWith("types") });
  for (const name of readdirSync(join(root, "node_modules")).filter((name) => name !== "ai")) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  assert.match((await runNode(join(folder, "main.js"))).stderr, /Install it with: npm install ai/);
});
