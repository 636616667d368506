import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { generateClient } from "../../build/workbench/typegen/module.js";
import { command, manifest, number, object, string } from "../diff/manifests.js";
import { bin, root, runNode, scratch } from "../support/process.js";

/** A project in which `sobre` resolves. */
function project(t, files) {
  const compilerOptions = {
    rootDir: ".",
    outDir: ".",
    declaration: true,
    typeRoots: [join(root, "node_modules/@types")],
  };
  const tsconfig = { extends: join(root, "tsconfig.base.json"), compilerOptions, include: ["*.ts"], exclude: [] };
  const cwd = scratch(t, { "package.json": '{"type":"module"}', "tsconfig.json": JSON.stringify(tsconfig), ...files });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/sobre"), "junction");
  symlinkSync(join(root, "node_modules/valibot"), join(cwd, "node_modules/valibot"), "junction");
  return cwd;
}

async function generate(cwd, ...args) {
  const { code, stdout, stderr } = await runNode(bin("sobre"), ["types", ...args], { cwd });
  assert.equal(code, 0, stderr);
  writeFileSync(join(cwd, "client.ts"), stdout);
}

async function compileAndRun(cwd) {
  const compiled = await runNode(join(root, "node_modules/typescript/bin/tsc"), [], { cwd });
  assert.equal(compiled.stdout, "");
  const { stdout, stderr } = await runNode("main.js", [], { cwd });
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

const SHELF = `
import { list, query, tool } from "sobre";
import * as v from "valibot";
const count = query({
  summary: "Count the books",
  input: v.object({ room: v.picklist(["hall", "attic"]), least: v.optional(v.number(), 0) }),
  output: v.object({ books: v.number(), note: v.nullable(v.string()) }),
  errors: { ROOM_LOCKED: { exit: 3, retryable: false } },
  schemaVersion: process.env.SHELF_VERSION ?? "1",
  run({ room }, ctx) {
    if (room === "attic") throw ctx.error("ROOM_LOCKED", "Locked.");
    return { books: 2, note: null };
  },
});
const all = list({ summary: "List the books", item: v.object({ title: v.string() }), run: () => [{ title: "Emma" }] });
await tool({ name: "shelf", version: "1.0.0", commands: { count, books: { "list-all": all }, call: count } }).main();
`;

test("a generated client is typed, and calls the real tool", async (t) => {
  const main = `
    import { connect } from "./client.js";
    const argv = [process.execPath, "shelf.js"];
    const shelf = await connect(argv);
    const seen: (string | number)[] = [];
    for (const room of ["hall", "attic"] as const) {
      const result = await shelf.count({ room });
      if (result.ok) seen.push(result.data.books + 1);
      else if (result.error.code === "ROOM_LOCKED" || result.error.code === "TIMEOUT") seen.push(result.error.code);
    }
    for await (const event of shelf.books["list-all"].stream()) if (event.type === "item") seen.push(event.data.title);
    seen.push((await shelf.call(["call"], { room: "hall" })).data?.books ?? 0);
    const later = await connect(argv, { env: { SHELF_VERSION: "2" } });
    seen.push((await later.count({ room: "hall" })).error?.code ?? "");
    console.log(JSON.stringify(seen));

    export async function mistakes(): Promise<void> {
      // @ts-expect-error: no such room
      await shelf.count({ room: "cellar" });
      // @ts-expect-error: the room is required
      await shelf.count();
      // @ts-expect-error: no such input
      await shelf.books["list-all"]({ room: "hall" });
      // @ts-expect-error: no such command
      await shelf.burn();
      const result = await shelf.count({ room: "hall" });
      // @ts-expect-error: no such code
      if (result.error?.code === "ROOM_FLOODED") return;
      // @ts-expect-error: it may be null
      if (result.ok) result.data.note.length;
    }`;
  const cwd = project(t, { "shelf.js": SHELF, "main.ts": main });
  await generate(cwd, "--", process.execPath, "shelf.js");
  assert.deepEqual(await compileAndRun(cwd), [3, "ROOM_LOCKED", "Emma", 2, "UNSUPPORTED_SCHEMA_VERSION"]);
});

test("schemas become the types that they mean", async (t) => {
  const output = object(
    {
      tree: { $ref: "#/$defs/tree" },
      shape: { oneOf: [object({ kind: { const: "dot" } }), object({ kind: { const: "line" }, length: number })] },
      both: { allOf: [object({ a: string }), object({ b: number })] },
      pair: { type: "array", prefixItems: [string, number], minItems: 2, items: false },
      counts: { type: "object", additionalProperties: { type: ["integer", "null"] } },
      sizes: { type: "object", required: ["small"], additionalProperties: number },
      mixed: { type: "array", items: { enum: ["a", -1, null] } },
      "anything?": {},
    },
    { $defs: { tree: object({ children: { type: "array", items: { $ref: "#/$defs/tree" } } }) } },
  );
  const mistakes = [
    ...["tree: { children: [1] }", 'shape: { kind: "line" }', 'both: { a: "" }'],
    ...['pair: ["", 1, 2]', 'counts: { a: "" }', 'mixed: ["b"]', 'sizes: { small: "" }'],
  ];
  const main = `
    import type { ShelfData, ShelfInput } from "./client.js";
    const data: ShelfData = {
      tree: { children: [{ children: [] }] }, shape: { kind: "line", length: 1 }, both: { a: "", b: 1 },
      pair: ["", 1], counts: { a: 1, b: null }, mixed: ["a", -1, null], sizes: { small: 1 },
    };
    export const input: ShelfInput = { tags: ["a"] as const };
    export const wrong: ShelfData[] = [
      ${mistakes.map((field) => `// @ts-expect-error\n{ ...data, ${field} },`).join("\n")}
    ];
    console.log(wrong.length);`;
  const single = manifest({ path: [], output, input: object({ tags: { type: "array", items: string } }) });
  const cwd = project(t, { "shelf.json": JSON.stringify(single), "main.ts": main });
  await generate(cwd, "shelf.json");
  assert.equal(await compileAndRun(cwd), 7);
});

test("manifest text cannot become code", async (t) => {
  const run = "process.exit(9)";
  const pieces = [
    "*/",
    "/*",
    '"',
    "'",
    "`",
    "${",
    "}",
    "\\",
    "\n",
    "\r",
    "\u2028",
    ";",
    "//",
    "\u001b",
    "\\u002a/",
    run,
  ];
  const random = fc.sample(fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }), { seed: 7, numRuns: 60 });
  const words = [
    "__proto__",
    "constructor",
    "new",
    "Promise",
    "Method",
    "method",
    "1st",
    "日本",
    "a-b",
    "aB",
    "@ts-nocheck",
  ];
  const texts = [...new Set([`*/ ${run}; /*`, `"; ${run}; "`, `\n${run}\n`, ...words, ...random])];
  const schema = (text) => {
    const to = { $ref: `#/$defs/${encodeURIComponent(text.replaceAll("/", "~1"))}` };
    const $defs = { [text]: { const: { [text]: [text] } } };
    return object({ [text]: { enum: [text], description: text }, odd: { type: text }, to }, { $defs });
  };
  const commands = texts.map((text) =>
    command({
      path: [text],
      summary: text,
      deprecated: text,
      input: schema(text),
      output: schema(text),
      item: schema(text),
    }),
  );
  const modules = texts.slice(0, 14).map((text, index) => {
    const tool = { name: text, version: text, summary: text };
    return [`named-${index}.ts`, generateClient(manifest({ tool }))];
  });
  const main = `
    import * as client from "./client.js";
    ${modules.map(([name]) => `import "./${name.replace(".ts", ".js")}";`).join("\n")}
    export const exact: client.ProtoInput["__proto__"] = "__proto__";
    console.log(JSON.stringify([Object.keys(client), Object.keys(client.versions).sort()]));`;
  const files = { "odd.json": JSON.stringify(manifest({ tool: { commands } })), "main.ts": main };
  const cwd = project(t, { ...files, ...Object.fromEntries(modules) });
  await generate(cwd, "odd.json");
  assert.deepEqual(await compileAndRun(cwd), [["connect", "versions"], texts.sort()]);
});

test("a positional can be given even if the input schema leaves it out", () => {
  assert.match(generateClient(manifest({ input: {}, positional: ["dir"] })), /ScanInput = \{\s+dir\?: unknown;\s+\}/);
});

test("content, values that a dry run lacks and revealed secrets are typed as they arrive", async (t) => {
  const argv = [process.execPath, join(root, "test/typegen/fixtures/keys.js")];
  const main = `
    import { connect } from "./client.js";
    const keys = await connect(${JSON.stringify(argv)}, { env: { SOBRE_STATE: "state" }, approve: () => true });
    const seen: unknown[] = [(await keys.logo()).data?.base64];
    for (const options of [{ dryRun: true }, { operationId: "a" }, { operationId: "a" }]) {
      const result = await keys.create({ name: "ci" }, options);
      if (!result.ok) throw new Error(result.error.message);
      const { data } = result;
      if (data.dryRun) {
        // @ts-expect-error: only a real run knows the id, also behind a reference
        const id: number = data.owner!.id;
        seen.push(id ?? "no id");
      } else seen.push(data.owner.id + 1, data.key.slice(0, 4));
    }
    console.log(JSON.stringify(seen));`;
  const cwd = project(t, { "main.ts": main });
  await generate(cwd, "--", ...argv);
  assert.deepEqual(await compileAndRun(cwd), ["iVBORw==", "no id", 8, "k-7f", 8, "[red"]);
});
