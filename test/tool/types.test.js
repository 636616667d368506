import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, runNode, scratch } from "../support/process.js";

const head = `import { type Command, content, group, type Tool, list, mutation, query, scope, tool } from "sobre"; import * as v from "valibot"; import { z } from "zod"; import { type } from "arktype";
const base = { summary: "S", input: v.object({ dir: v.string() }), output: v.object({ files: v.number() }) };
const errors = { GONE: { exit: 3, retryable: false } } as const;
`;

const sound = `
const shared = scope({ options: z.object({ region: z.string().default("eu") }), errors: { CLOSED: { exit: 3, retryable: true } } })
  .use((ctx, next) => next({ host: ctx.options.region.toUpperCase() }));
export const a = shared.query({ ...base, errors, positional: ["dir"], run(input, ctx) { ctx.error("GONE", ""); ctx.error("CLOSED", ""); return { files: ctx.host.length + input.dir.length }; }, text: (data) => data.files.toFixed() });
export const b = list({ summary: "S", input: type({ "n?": "number" }), item: type({ kind: "'a' | 'b'" }), async *run({ n }) { if (n) yield { kind: "a" } as const; } });
export const c = shared.mutation({ ...base, step: ({ dir }) => ({ files: dir.length }), apply: (step, ctx) => void [step.files.toFixed(), ctx.host.length] });
const d = query({ summary: "S", output: z.object({ state: z.enum(["on", "off"]) }), run: async () => ({ state: "on" }) });
export const app = tool({ name: "t", version: "1", commands: { a, grouped: group({ commands: { a } }), file: content({ summary: "S", mediaType: "text/plain", async *run() { yield "a"; } }), nested: { b, c }, lazy: async () => ({ default: d }), mounted: tool({ name: "u", version: "1", command: d }) } });
const { envelope } = await app.call(["grouped", "a"], { dir: ".", region: "us" });
if (envelope.ok) envelope.data.files.toFixed();
(await app.call(["nested", "b"], { n: 1 }, { limit: "all" })).envelope.data?.items[0]?.kind.length;
(await app.call(["lazy"])).envelope.data?.state.length;
(await app.call(["mounted"])).envelope.data?.state.length;
(await app.call(["file"])).envelope.data?.text?.length;
(await app.call(["nested", "c"], { dir: ".", dryRun: true })).envelope.data?.dryRun.valueOf();
await app.call(["operations", "undo"], { id: "op-1" });
await app.call(process.argv, { anything: 1 });
const plain: Tool = app;
const loose: Command = a;
await plain.call(["any"], { thing: 1 });
await tool({ name: "t", version: "1", commands: { plain, loose } }).call(["plain", "x"], { y: 1 });
`;

const counter = 'tool({ name: "t", version: "1", commands: { count: query({ ...base, run: () => ({ files: 1 }) }) } })';
const mistakes = [
  ['query({ ...base, positional: ["dri"], run: () => ({ files: 1 }) });', /"dri"/],
  ['query({ ...base, flags: { dri: { short: "d" } }, run: () => ({ files: 1 }) });', /'dri'/],
  ['query({ ...base, run: () => ({ files: "1" }) });', /'string' is not assignable to type 'number'/],
  ["query({ ...base, run: (input) => ({ files: input.nope }) });", /'nope' does not exist/],
  ['query({ ...base, errors, run(_, ctx) { throw ctx.error("GOEN", ""); } });', /"GOEN"/],
  [
    "query({ ...base, errors: { GONE: { exit: 1, retryable: false } }, run: () => ({ files: 1 }) });",
    /'1' is not assignable/,
  ],
  [
    'list({ summary: "S", item: v.object({ n: v.number() }), run: (_, ctx) => ctx.emit({ n: "1" }) });',
    /'string' is not assignable to type 'number'/,
  ],
  ["scope().query({ ...base, run: (_, ctx) => ({ files: ctx.db }) });", /'db' does not exist/],
  ["query({ ...base, flags: { dir: { secert: true } }, run: () => ({ files: 1 }) });", /'secert'/],
  [`${counter}.call(["cuont"]);`, /"cuont"/],
  [`${counter}.call(["count"], { dri: "." });`, /'dri'/],
  [`${counter}.call(["count"], { dir: 1 });`, /'number' is not assignable to type 'string'/],
  [`(await ${counter}.call(["count"])).envelope.data?.flies;`, /'flies'/],
];

test("types are inferred from a declaration, and each mistake gives one short error that names it", async (t) => {
  const files = Object.fromEntries(mistakes.map(([code], n) => [`mistake${n + 10}.ts`, head + code]));
  const cwd = scratch(t, { "package.json": '{"type":"module"}', "sound.ts": head + sound, ...files });
  // A copy, because through a link the compiler could name types that the package does not export.
  for (const part of ["package.json", "dist/types"])
    cpSync(join(root, part), join(cwd, "node_modules/sobre", part), { recursive: true });
  for (const name of ["valibot", "zod", "arktype", "@types", "@standard-schema"])
    symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
  const flags = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--pretty",
    "false",
  ];
  const compile = (more) => runNode(join(root, "node_modules/typescript/bin/tsc"), [...flags, ...more], { cwd });
  assert.equal((await compile(["--declaration", "sound.ts"])).stdout, "");
  const { stdout } = await compile(Object.keys(files).sort());
  const reported = stdout.split(/^(?=\S)/m);
  assert.equal(reported.length, mistakes.length, stdout);
  mistakes.forEach(([, expected], n) => {
    assert.match(reported[n], expected);
    assert.ok(reported[n].startsWith(`mistake${n + 10}.ts`) && reported[n].length < 450, reported[n]);
  });
});
