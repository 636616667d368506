import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import fc from "fast-check";
import { content } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";
import { json, ndjson, toolOf } from "./support.js";

const giving = (run, mediaType = "text/plain", more = {}) =>
  toolOf({ get: content({ summary: "Get", mediaType, run, ...more }) });
const bytesOf = ({ text, base64 }) => (text === undefined ? Buffer.from(base64, "base64") : Buffer.from(text));

async function stdoutOf(app, terminal) {
  const chunks = [];
  const stdout = { write: (chunk) => chunks.push(Buffer.from(chunk)), terminal };
  assert.equal(await app.run(["get"], { stdout, stderr: { write() {} }, env: {}, interactive: false }), 0);
  return Buffer.concat(chunks);
}

test("any bytes, cut anywhere, arrive exactly in every format", async () => {
  const whole = fc
    .oneof(fc.uint8Array({ maxLength: 300 }), fc.string({ unit: "binary", maxLength: 99 }))
    .map((value) => Buffer.from(value));
  const types = fc.constantFrom("text/plain", "image/png");
  const property = fc.asyncProperty(whole, fc.integer({ min: 1, max: 200 }), types, async (bytes, size, mediaType) => {
    const app = giving(function* () {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    }, mediaType);
    assert.deepEqual(await stdoutOf(app), bytes);
    const { data } = await json(app, ["get"]);
    assert.deepEqual([bytesOf(data), data.bytes, data.mediaType], [bytes, bytes.length, mediaType]);
    const items = (await ndjson(app, ["get", "--max-output", "400"])).events.flatMap(({ data }) => data ?? []);
    assert.deepEqual(Buffer.concat(items.map(bytesOf)), bytes);
    if (data.text !== undefined) assert.equal(items.map(({ text }) => text).join(""), data.text);
  });
  await fc.assert(property, { seed: 4, numRuns: Number(process.env.SOBRE_ROUNDS ?? 80) });
});

test("a handler may give a string, bytes, a Node.js stream or a web stream, and nothing else", async () => {
  for (const run of [
    () => "año",
    async () => Buffer.from("año"),
    () => Readable.from(["a", "ño"]),
    () => new Response("año").body,
  ]) {
    assert.equal((await json(giving(run), ["get"])).data.text, "año");
  }
  for (const run of [() => undefined, () => ({}), () => [1]])
    assert.equal((await json(giving(run), ["get"])).error.code, "INVALID_OUTPUT");
});

test("a terminal is shown control characters, and is not sent them", async () => {
  const app = giving(() => ["a\u001b[2J\r", "\nb\tc\r"]);
  assert.equal(`${await stdoutOf(app, { columns: 80 })}`, "a\\u001b[2J\nb\tc\\r");
});

test("content that never ends is refused in json as soon as it is too large", async () => {
  const app = giving(function* () {
    for (;;) yield "x".repeat(100);
  });
  const { error } = await json(app, ["get", "--max-output", "1000"]);
  assert.deepEqual([error.code, /--output/.test(error.hint)], ["OUTPUT_TOO_LARGE", true]);
});

function* breaks() {
  yield "half";
  throw new Error("The line went dead.");
}

test("a failure halfway keeps what was written, and is a failure", async () => {
  const { stdout, stderr, exitCode } = await runTool(giving(breaks), ["get"]);
  assert.deepEqual([stdout, exitCode, /went dead/.test(stderr)], ["half", 4, true]);
});

test("--output makes a whole file or none, and replaces nothing", async (t) => {
  const folder = scratch(t);
  const file = join(folder, "out.txt");
  assert.equal((await json(giving(breaks), ["get", "--output", file])).exitCode, 4);
  assert.deepEqual(readdirSync(folder), []);
  const { data } = await json(
    giving(() => "first"),
    ["get", "--output", file],
  );
  assert.deepEqual(data, { mediaType: "text/plain", bytes: 5, file });
  assert.equal(
    (
      await json(
        giving(() => "second"),
        ["get", "--output", file],
      )
    ).exitCode,
    2,
  );
  assert.equal(
    (
      await json(
        giving(() => "x"),
        ["get", "--output", join(folder, "no/such")],
      )
    ).exitCode,
    2,
  );
  const late = join(folder, "late.txt");
  assert.equal(
    (
      await json(
        giving(() => writeFileSync(late, "theirs") ?? "ours"),
        ["get", "--output", late],
      )
    ).exitCode,
    2,
  );
  assert.deepEqual(
    readdirSync(folder)
      .sort()
      .map((name) => readFileSync(join(folder, name), "utf8")),
    ["theirs", "first"],
  );
});

test("a secret in content is masked with a warning, and masked bytes are no success", async () => {
  const secret = { input: v.object({ key: v.string() }), flags: { key: { secret: true } } };
  const options = { env: { DEMO_KEY: "red" } };
  const text = await json(
    giving(() => ["a r", "ed b"], "text/plain", secret),
    ["get"],
    options,
  );
  assert.deepEqual([text.data.text, text.exitCode], ["a [redacted] b", 0]);
  assert.match(text.warnings[0], /^REDACTED/);
  assert.equal(
    (
      await runTool(
        giving(() => "red", "application/zip", secret),
        ["get"],
        options,
      )
    ).exitCode,
    5,
  );
});

test("a secret is masked wherever it lies in long content, however that is cut into pieces", async () => {
  const secret = { input: v.object({ key: v.string() }), flags: { key: { secret: true } } };
  const key = fc.string({ unit: fc.constantFrom(..."QWZX7é"), minLength: 3, maxLength: 45, size: "max" });
  const gap = fc.nat(1500).map((length) => ".".repeat(length + 1000));
  const property = fc.asyncProperty(key, gap, gap, fc.nat(60), fc.boolean(), async (key, before, after, into, ends) => {
    const tail = ends ? "" : after;
    const bytes = Buffer.from(before + key + tail);
    const pieces = [bytes.subarray(0, before.length + into), bytes.subarray(before.length + into)];
    const app = giving(() => pieces, "text/plain", secret);
    assert.equal((await json(app, ["get"], { env: { DEMO_KEY: key } })).data.text, `${before}[redacted]${tail}`);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.SOBRE_ROUNDS ?? 150) });
});

test("a write that fails during the clean-ups is still a failure", async () => {
  let failWrite;
  const failed = new Promise((resolve) => {
    failWrite = resolve;
  });
  const app = giving((_, ctx) => ctx.defer(() => failed) ?? "lost");
  function write() {
    failWrite();
    throw Object.assign(new Error("No space left."), { code: "ENOSPC" });
  }
  assert.equal(await app.run(["get"], { stdout: { write }, stderr: { write() {} }, env: {}, interactive: false }), 4);
});

test("a full disk is named, and is retryable", async () => {
  const { error } = await json(
    giving(() => Promise.reject(Object.assign(new Error("write"), { code: "ENOSPC" }))),
    ["get"],
  );
  assert.deepEqual([error.message, error.retryable], ["A disk is full: write", true]);
});
