import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { mutation } from "sobre";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, toolOf } from "../tool/support.js";
import { expectEach } from "./support.js";

/** Runs at a terminal where each question gets the next answer, and gives all that was written. */
async function converse(app, argv, answers, env = {}) {
  let screen = "";
  const channel = {
    write(chunk) {
      screen += chunk;
    },
  };
  const stdin = () => Readable.from(answers.length > 0 ? [`${answers.shift()}\r`] : []);
  const exitCode = await app.run(argv, { stdout: channel, stderr: channel, env, stdin, interactive: true });
  assert.deepEqual(answers, [], screen);
  return { screen, exitCode };
}

test("each answer is validated before the next question, and a bad one is asked again", async () => {
  const input = z.object({
    port: z.number().max(99, "Too high"),
    pin: z.string().min(6),
    tags: z.array(z.string()).min(1),
  });
  const app = toolOf({ go: echo(input, { flags: { pin: { secret: true } }, run: (given) => JSON.stringify(given) }) });
  const { screen, exitCode } = await converse(app, ["go"], ["x", "100", "80", "qzq", "hunter2", "a, b"]);
  assert.equal(exitCode, 0);
  assert.match(screen, /port must be a number.*Too high.*pin.*does not have the form.*pin.*tags/s);
  assert.ok(screen.includes('{"port":80,"pin":"[redacted]","tags":["a","b"]}'), screen);
  assert.doesNotMatch(screen, /qzq|hunter2/);
});

const input = z.object({
  branch: z
    .string()
    .transform((name) => `refs/${name}`)
    .optional(),
  push: z.boolean().default(true),
});
const choose = async (_, ctx) => ({
  branch: await ctx.ask("branch", { message: "Which branch", choices: ["main", "next"] }),
  push: await ctx.ask("push"),
});
const app = toolOf({
  go: echo(input, { run: async (...given) => JSON.stringify(await choose(...given)) }),
  merge: mutation({
    summary: "Merge",
    input,
    output: z.object({ branch: z.string(), push: z.boolean() }),
    step: choose,
    apply() {},
  }),
});

test("a handler asks for an input that nothing gave", async (t) => {
  assert.match(
    (await converse(app, ["go"], ["2", "maybe", "n"])).screen,
    /Which branch \(branch\).*\[Y\/n\].*"refs\/next","push":false/s,
  );
  assert.match((await converse(app, ["go", "--branch", "old"], [""])).screen, /"refs\/old","push":true/);
  assert.match((await converse(app, ["merge"], ["main", "y"], { SOBRE_STATE: scratch(t) })).screen, /refs\/main/);
});

test("in machine mode the question is a flag", async () => {
  await expectEach(app, [
    ["go", /--branch is required/],
    ["go --branch main", '{"branch":"refs/main","push":true}'],
    ["merge --branch main --no-push", { dryRun: false, branch: "refs/main", push: false }],
  ]);
});
