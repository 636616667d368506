import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { tool } from "sobre";
import { wrap } from "sobre/wrap";
import { parse } from "yaml";
import { jsonLines, root, scratch, until } from "../support/process.js";
import { needsSandbox, wrapped } from "./support.js";

const numRuns = Number(process.env.SOBRE_ROUNDS ?? 15);

/** Runs one described command in this process, and gives its envelope. */
async function answer(command, input = {}, adapter = {}) {
  const made = await wrap({ name: "demo", version: "1", ...adapter, commands: { go: { summary: "Go", ...command } } });
  return (await made.call(["go"], input, { limit: "all" })).envelope;
}

const PRINT = ["printf", "%s\\0", "first"];
const WORDS = { parse: { separator: "\0" }, item: { line: "string" } };

async function argumentsOf(run, types, input, adapter) {
  const { data, error } = await answer({ input: types, run: [...PRINT, ...run], ...WORDS }, input, adapter);
  return error?.code ?? data.items.slice(1).map(({ line }) => line);
}

/** What a program's output is read as. */
const reading = (text, command) =>
  answer({ input: { text: "string" }, run: ["cat"], stdin: "{text}", ...command }, { text });

describe("command lines", { skip: needsSandbox }, () => {
  test("optional and repeated inputs come and go with their flags", async () => {
    const types = { max: "integer?", tags: "string*", files: "path*", loud: "boolean" };
    const run = ["--max={max}", ["-t", "{tags}"], { if: "loud", else: "-q" }, "@{upstream}", "\\{max}", "{files}"];
    assert.deepEqual(await argumentsOf(run, types, {}), ["-q", "@{upstream}", "{max}"]);
    assert.deepEqual(await argumentsOf(run, types, { max: 0, tags: ["{max}", ""], files: ["-r", "h:x"], loud: true }), [
      ...["--max=0", "-t", "{max}", "-t", "", "@{upstream}", "{max}", "./-r", "./h:x"],
    ]);
  });

  test("a value never becomes a flag, with or without --", async () => {
    const types = { a: "string", b: "string?", n: "integer?" };
    for (const [run, input] of [
      [["{a}"], { a: "-x" }],
      [["--", "{a}"], { a: "--help" }],
      [["{a}{b}"], { a: "", b: "-x" }],
      [["{n}"], { a: "", n: -5 }],
      [["-e{a}", "next"], { a: "" }],
      [["{a}"], { a: `@${join(root, "package.json")}` }],
      [["{a}"], { a: "a\0b" }],
    ]) {
      assert.equal(await argumentsOf(run, types, input), "INVALID_ARGUMENTS", run.join(" "));
    }
    const promised = { endOfOptions: "--" };
    assert.deepEqual(await argumentsOf(["--", "{a}"], types, { a: "-x" }, promised), ["--", "-x"]);
    assert.equal(await argumentsOf(["{a}", "--"], types, { a: "-x" }, promised), "INVALID_ARGUMENTS");
  });

  test("any text arrives as it is, in one argument", () => {
    const unit = fc.constantFrom(..."-+ \n\t'\"`$&;|*\\{}=aé😀");
    const texts = fc.array(fc.string({ unit }), { maxLength: 20 });
    const arrives = async (all) =>
      assert.deepEqual(
        await argumentsOf(["--v={all}"], { all: "string*" }, { all }),
        all.map((text) => `--v=${text}`),
      );
    return fc.assert(fc.asyncProperty(texts, arrives), { numRuns, seed: 1 });
  });
});

describe("output", { skip: needsSandbox }, () => {
  test("each format gives typed records", async () => {
    const item = { n: "integer", word: "string?" };
    const expected = [{ n: 1, word: "a" }, { n: 2 }];
    for (const [text, command] of [
      ['[{"n":1,"word":"a"},{"n":2,"word":null}]', { parse: "json" }],
      ['{"rows":[{"n":1,"word":"a"},{"n":2}]}', { parse: "json", select: "rows" }],
      ['{"n":1,"word":"a"}\r\n\n{"n":0}\n{"n":2}', { parse: "ndjson", select: "n > `0` && @" }],
      ["1 a\r\n2\n", { parse: { regex: "^(?<n>\\d)(?: (?<word>.+))?$" } }],
      ["n 1\nword a\nn 2", { parse: { start: "^n ", regex: ["^n (?<n>\\d)", "\\nword (?<word>\\w)"] } }],
      [
        "1;a\n2;",
        { parse: { csv: { delimiter: ";", columns: ["n", "word"] } }, select: "{n: n, word: word || `null`}" },
      ],
    ]) {
      const { data, warnings } = await reading(text, { item, ...command });
      assert.deepEqual([data, warnings], [{ items: expected }, []], text);
    }
    assert.deepEqual((await reading('{"a":{"b":1}}', { parse: "json" })).data, { a: { b: 1 } });
    assert.deepEqual((await reading("a\n", {})).data, { text: "a\n" });
    assert.deepEqual((await reading("", { parse: "json", item })).data, { items: [] });
  });

  test("records survive being cut into pieces anywhere", () => {
    const rows = fc.array(fc.string({ unit: fc.constantFrom(...',"\n\r aé😀') }), { minLength: 1, maxLength: 8 });
    async function survives(some) {
      // Long enough to come in several reads.
      const all = Array.from({ length: 6000 }, (_, n) => ({ n, text: some[n % some.length] }));
      const csv = `\ufeffn,text\r\n${all.map(({ n, text }) => `${n},"${text.replaceAll('"', '""')}"\n`).join("")}`;
      const item = { n: "integer", text: "string" };
      assert.deepEqual((await reading(csv, { parse: "csv", item })).data.items, all);
      const ndjson = all.map((row) => JSON.stringify(row)).join("\n");
      assert.deepEqual((await reading(ndjson, { parse: "ndjson", item })).data.items, all);
    }
    return fc.assert(fc.asyncProperty(rows, survives), { numRuns: Math.ceil(numRuns / 3), seed: 1 });
  });

  test("nothing is dropped silently", async () => {
    const mixed = await reading(`1\n${"x".repeat(500)}\n2\n`, { parse: "ndjson" });
    assert.deepEqual(mixed.data.items, [1, 2]);
    assert.match(mixed.warnings[0], /^UNPARSED_OUTPUT: .*xxx… \(200\/5\d\d\)$/);
    for (const [text, command] of [
      ["x\n", { parse: "ndjson" }],
      ['{"id":9007199254740993}', { parse: "json" }],
      ["a,b\n1,2\n3\n4,5\n", { parse: "csv" }],
      ['a,b\n1,"2', { parse: "csv" }],
      ["1\n2\n", { parse: "ndjson", output: "integer" }],
      ["1\n", { parse: "ndjson", select: "length(@)" }],
    ]) {
      assert.equal((await reading(text, command)).error?.code, "UNPARSED_OUTPUT", text);
    }
    assert.equal((await reading("n\nten\n", { parse: "csv", item: { n: "integer" } })).error.code, "INVALID_OUTPUT");
    const { data, warnings } = await answer({
      run: ["sh", "-c", "printf 'é\\377\\né\\376'; echo note >&2"],
      parse: "lines",
    });
    assert.deepEqual(data.items, [{ line: "é\\xff" }, { line: "é\\xfe" }]);
    assert.match(warnings.join("\n"), /^NOT_UTF8: .*\nPROGRAM_SAID: note$/);
  });

  test("an endless program gives a page, and records stream before it ends", async (t) => {
    const endless = { summary: "Yes", run: ["yes"], parse: "lines" };
    const slow = { summary: "Slow", run: ["sh", "-c", "echo one; sleep 600"], parse: "lines" };
    const { call, start } = wrapped(t, { commands: { endless, slow } });
    const page = await call(["endless", "--limit=3"]);
    assert.deepEqual([page.data.items.length, typeof page.meta.nextCursor], [3, "string"]);
    const { child, output, done } = start(["slow", "--format=ndjson"]);
    await until(() => output.stdout.includes('"one"'));
    child.kill("SIGINT");
    assert.equal(jsonLines((await done).stdout).at(-1).type, "failed");
  });

  test("exit codes become successes, declared errors and retryable ones", async () => {
    const exit = {
      1: "ok",
      2: "GONE",
      3: "retryable",
      4: [
        { stderr: "other", error: "ok" },
        { stderr: "why", error: "BUSY", exit: 3, retryable: true },
      ],
    };
    const ending = async (code) => (await answer({ run: ["sh", "-c", `echo why >&2; exit ${code}`], exit })).error;
    const errors = await Promise.all([1, 2, 3, 4, 9].map(ending));
    assert.deepEqual(
      errors.map((error) => error && `${error.code} ${error.retryable}`),
      [...[null, "GONE false", "TEMPORARY_FAILURE true", "BUSY true", "COMMAND_FAILED false"]],
    );
    assert.equal(errors[4].message, "sh exited with 9: why");
    assert.equal((await answer({ run: ["no-such-program"] })).error.code, "PROGRAM_NOT_FOUND");
  });
});

describe("effects", { skip: needsSandbox, concurrency: 2 }, () => {
  test("a read cannot write, and has the network and variables only if it says so", async (t) => {
    const server = createServer((_, response) => response.end("reached"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    const script = `fetch("http://127.0.0.1:${server.address().port}").then(r => r.text()).then(console.log)`;
    const fetching = { summary: "Fetch", run: [process.execPath, "-e", script] };
    const { call, data, root } = wrapped(t, {
      commands: {
        write: { summary: "Write", run: ["touch", "file"] },
        offline: fetching,
        online: { ...fetching, network: true },
        env: { summary: "Env", run: ["sh", "-c", "echo $ONE_A $TWO $SET"], pass: ["ONE_*"], env: { SET: "set" } },
      },
    });
    assert.match((await call(["write"])).error.hint, /A read can write nothing/);
    assert.deepEqual(readdirSync(root), []);
    assert.equal((await call(["offline"])).error.code, "COMMAND_FAILED");
    assert.equal((await data(["online"])).text, "reached\n");
    assert.equal((await data(["env"], { env: { ONE_A: "one", TWO: "two" } })).text, "one set\n");
  });

  test("Unix sockets are closed to a program unless it says that it needs them", async (t) => {
    const script = `require("http").get({ socketPath: "socket" }, (response) => response.pipe(process.stdout))`;
    const closed = { summary: "Ask", run: [process.execPath, "-e", script] };
    const { call, data, root } = wrapped(t, { commands: { closed, open: { ...closed, sockets: true } } });
    const server = createServer((_, response) => response.end("reached"));
    await once(server.listen(join(root, "socket")), "listening");
    t.after(() => server.close());
    assert.match((await call(["closed"])).error.message, /EACCES/);
    assert.equal((await data(["open"])).text, "reached");
  });

  test("a credential folder that the sandbox hides is named", async (t) => {
    const ls = { summary: "List", input: { dir: "path" }, run: ["ls", "{dir}"] };
    const { call, home } = wrapped(t, { commands: { ls } }, "mkdir ~/.ssh; touch ~/.ssh/key");
    assert.match((await call(["ls", "--dir", join(home, ".ssh")])).warnings[0], /^FILES_HIDDEN: .*\.ssh$/);
  });

  test("an effect with no plan that fails changes nothing, and reports what the program said", async (t) => {
    const tidy = { summary: "Tidy", effect: "write", run: ["sh", "-c", "touch half; seq 100000 >&2; exit 1"] };
    const { call, root } = wrapped(t, { commands: { tidy, loud: { ...tidy, effect: "read" } } });
    const { code, error, data } = await call(["tidy"]);
    assert.deepEqual([code, error.code, data.exitCode, readdirSync(root)], [4, "COMMAND_FAILED", 1, []]);
    assert.match(data.stderr, /bytes left out/);
    assert.match((await call(["loud"])).error.message, / … .*100000 \(588\d{3} B\)$/s);
  });

  const MOVE = {
    summary: "Move each file out of the inbox",
    effect: "write",
    run: [
      "sh",
      "-c",
      "for f in in/*; do mv $f out/; while [ -e pause ]; do sleep 0.05; done; done; touch escaped || :",
    ],
    plan: { run: ["ls", "in"] },
    writes: ["in", "out"],
  };

  test("a program's own plan is made again on a resume, so that nothing unapproved is done", async (t) => {
    const { call, start, shell, root } = wrapped(t, { commands: { move: MOVE } }, "mkdir in; touch in/a in/b pause");
    const move = ["move", "--operation-id", "one"];
    const { child, done } = start(move);
    await until(() => existsSync(join(root, "out/a")));
    child.kill("SIGKILL");
    await done;
    shell("touch in/unapproved");
    const refused = await call(move);
    assert.deepEqual([refused.error.code, readdirSync(join(root, "out"))], ["PLAN_CHANGED", ["a"]]);
    shell("rm in/unapproved pause");
    assert.deepEqual((await call(move)).data.changes, [{ line: "a" }, { line: "b" }]);
    assert.deepEqual(
      [readdirSync(join(root, "out")), readdirSync(root)],
      [
        ["a", "b"],
        ["in", "out"],
      ],
    );
  });

  test("without a sandbox reads run, and a plan is only a command line", async (t) => {
    const programs = scratch(t);
    for (const name of ["sh", "cat", "ls"]) symlinkSync(`/bin/${name}`, join(programs, name));
    const bare = { env: { PATH: programs } };
    const { call, root } = wrapped(t, {
      commands: {
        ls: { summary: "List", run: ["ls"], parse: "lines" },
        note: { summary: "Note", effect: "write", run: ["sh", "-c", "echo x >> notes"] },
        fail: { summary: "Fail", effect: "write", run: ["sh", "-c", "echo y >> notes; exit 1"] },
      },
    });
    const plan = await call(["note", "--dry-run"], bare);
    assert.deepEqual([plan.data.commandLine, readdirSync(root)], [["sh", "-c", "echo x >> notes"], []]);
    assert.match(plan.warnings[0], /only a command line/);
    const done = await call(["note", "--expect-plan", plan.meta.planDigest], bare);
    const listed = await call(["ls"], bare);
    assert.deepEqual(listed.data.items, [{ line: "notes" }]);
    assert.match(listed.warnings[0], /^UNCONFINED/);
    assert.match((await call(["operations", "undo", done.meta.operationId], bare)).error.message, /cannot be undone/);
    await call(["fail", "--operation-id=one"], bare);
    assert.equal((await call(["fail", "--operation-id=one"], bare)).error.code, "OPERATION_IN_DOUBT");
    assert.equal(readFileSync(join(root, "notes"), "utf8"), "x\ny\n");
  });
});

describe("adapter files", () => {
  const HEAD = "name: demo\nversion: 1.10\ncommands:\n  go:\n    summary: Go\n";
  const load = async (t, text) => wrap(join(scratch(t, { "demo.yaml": text }), "demo.yaml"));

  test("a mistake names its line", async (t) => {
    for (const [rest, line, reason] of [
      ["run: [a]\nprase: json", 7, /prase is not allowed/],
      ["run: [a]\nparse: xml", 7, /parse/],
      ["run: [a]\nrun: [b]", 7, /duplicate/],
      ["input: { a: string }", 4, /run is missing/],
      ["run:\n  - a\n  - '{b}'", 8, /\{b\} is not an input/],
      ["input: { b: string }\nrun: [a, {b}]", 7, /quotes around \{b\}/],
      ["run: [a]\ninput:\n  b: strnig", 8, /not a type/],
      ["run: [a]\nselect: 'a.['", 7, /./],
      ["run: [a]\nselect: lenght(a)", 7, /no function lenght/],
      ["run: [a]\nparse:\n  regex: '(?<a>'", 8, /regular expression/],
      ["run: [a]\nplan: { run: [b] }", 7, /needs effect/],
      ["input: { b: string }\nrun: [sh, -ec, 'echo {b}']", 7, /run as code/],
      ["input: { b: string }\nrun: ['{b}']", 7, /run as code/],
      ["input: { b: string }\nrun: [a, '--{b}']", 7, /choose the flag/],
      ["input: { b: string }\nflags: { b: { secret: true } }\nrun: [a, '{b}']", 8, /secret/],
    ]) {
      const loading = load(t, HEAD + rest.replace(/^/gm, "    ")).then((made) => made.manifest());
      await assert.rejects(loading, (error) => {
        assert.match(`${error.code} ${error.message}`, new RegExp(`^INVALID_DESCRIPTION .*demo.yaml:${line}: `), rest);
        assert.match(error.message, reason);
        return true;
      });
    }
  });

  test("aliases that expand without end are refused", async (t) => {
    const levels = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`).join("");
    await assert.rejects(load(t, `shared:\n- &a0 x\n${levels}`), /aliases expand too far/);
  });

  test("a file saved on Windows is read, numbers stay as typed, and the tool can be mounted", {
    skip: needsSandbox,
  }, async (t) => {
    const text = `\ufeff${HEAD}    run: [echo, 0755, 1.10, true]\n`.replaceAll("\n", "\r\n");
    const demo = await load(t, Buffer.from(text, "utf16le"));
    const host = tool({ name: "host", version: "1", commands: { demo: () => Promise.resolve(demo) } });
    assert.deepEqual(
      [demo.version, (await host.call(["demo", "go"])).envelope.data],
      ["1.10", { text: "0755 1.10 true\n" }],
    );
  });

  test("the shipped adapters fit the published schema, and are the same as files", async () => {
    const fits = new Ajv2020({ allowUnionTypes: true }).compile(
      JSON.parse(readFileSync(join(root, "spec/adapter.schema.json"))),
    );
    for (const file of readdirSync(join(root, "adapters"))) {
      const path = join(root, "adapters", file);
      assert.ok(fits(parse(readFileSync(path, "utf8"), { merge: true })), JSON.stringify(fits.errors));
      assert.deepEqual(await (await wrap(path)).manifest(), await (await wrap(file.replace(".yaml", ""))).manifest());
    }
  });
});
