import assert from "node:assert/strict";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEnvelope, assertStream } from "../support/contract.js";
import { root, runNode, scratch } from "../support/process.js";

function project(t, files) {
  const cwd = scratch(t, files);
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  return { cwd, run: (args, env) => runNode("notes.mjs", args, { cwd, env }) };
}

test("with no machine format, importing Sobre changes nothing", async (t) => {
  const { run } = project(t, {
    "notes.mjs": `import { execFileSync } from "node:child_process";
      const look = () => [process.eventNames().join(), Object.getOwnPropertyDescriptor(process, "stdout").get];
      const before = look();
      await import("sobre");
      console.log(look().every((now, index) => now === before[index]));
      execFileSync("echo", ["2"], { stdio: "inherit" });
      console.log(3);`,
  });
  for (const args of [[], ["json"], ["--format", "csv"], ["--", "--json"], ["--json=false"]]) {
    assert.equal((await run(args)).stdout, "true\n2\n3\n", args.join(" "));
  }
});

test("a throw before main() gives an envelope in machine mode, and is Node's own in text", async (t) => {
  for (const fault of ["throw new Error(text)", "await Promise.reject(new Error(text))"]) {
    const { run } = project(t, {
      "notes.mjs": `import "sobre"; console.log("banner"); const text = "Refused " + process.env.MY_TOKEN; ${fault};`,
    });
    const env = { MY_TOKEN: "hunter2-secret" };
    const { stdout, stderr, code } = await run(["--json"], env);
    const { operation, error } = assertEnvelope(stdout, code);
    assert.deepEqual([code, operation, error.code, stderr], [4, "notes", "INTERNAL", "banner\n"]);
    assert.match(error.message, /Refused \[redacted\]/);
    const stream = await run(["--format", "ndjson"], env);
    assert.equal(assertStream(stream.stdout, stream.code).length, 2);
    assert.equal((await run([], env)).code, 1);
  }
});

test("a program that handles its own crashes is left to do so", async (t) => {
  const { run } = project(t, {
    "notes.mjs": 'import "sobre"; process.on("uncaughtException", () => console.log("mine")); throw 1;',
  });
  assert.equal((await run(["--json"])).stdout, "mine\n");
});

test("two copies share stdout, whichever is loaded first", async (t) => {
  const imports = ['import { tool } from "sobre";', 'import team from "./team/cli.mjs";'];
  for (const order of [imports, imports.toReversed()]) {
    const { cwd, run } = project(t, {
      "team/cli.mjs": `import { query, tool } from "sobre";
        import * as v from "valibot";
        console.log("banner");
        const one = query({ summary: "One", output: v.number(), run: () => (console.log("stray"), 1) });
        export default tool({ name: "team", version: "1.0.0", commands: { one } });`,
      "notes.mjs": `${order.join("")} await tool({ name: "hub", version: "1.0.0", commands: { team } }).main();`,
    });
    for (const name of ["dist", "package.json"]) {
      cpSync(join(root, name), join(cwd, "team/node_modules/sobre", name), { recursive: true });
    }
    const { stdout, stderr, code } = await run(["team", "one", "--json"]);
    assert.deepEqual([assertEnvelope(stdout, code).data, stderr], [1, "banner\nstray\n"]);
    assert.equal((await run(["team", "one"])).stdout, "banner\n1\n");
  }
});
