// The command lines of three well-known tools, declared with Sobre. Each handler only gives back its input.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { group, scope, tool } from "sobre";
import { runTool } from "sobre/testing";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, json } from "../tool/support.js";
import { expectEach, standIn } from "./support.js";

const optional = (shape) => z.object(shape).partial();
const [text, texts, toggle] = [z.string(), z.array(z.string()), z.boolean()];
const echoing = {
  summary: "Echo",
  output: z.unknown(),
  run: (input, ctx) => ({ ...input, ...ctx.options, token: undefined }),
};

test("markdownlint-cli", async (t) => {
  const app = tool({
    name: "markdownlint",
    version: "1.0.0",
    config: ".markdownlintrc",
    configSearch: ["parents", "user"],
    shortFlags: { version: "V", config: "c", json: "j", quiet: "q" },
    command: echo(
      optional({
        files: texts,
        dot: toggle,
        fix: toggle,
        stdin: toggle,
        ignore: texts,
        ignorePath: text,
        configPointer: text,
        enable: texts,
        disable: texts,
      }),
      {
        positional: ["files"],
        flags: {
          files: { path: true },
          dot: { short: "d" },
          fix: { short: "f" },
          stdin: { short: "s" },
          ignore: { short: "i" },
          ignorePath: { short: "p", path: true },
          configPointer: { long: "configPointer" },
          enable: { variadic: true },
          disable: { variadic: true },
        },
      },
    ),
  });
  const project = scratch(t, {
    ".markdownlintrc": '{"ignorePath":".mdignore"}',
    "docs/strict.json": '{"enable":["MD001"]}',
  });
  standIn(t, join(project, "docs"));
  const found = { ignorePath: "../.mdignore" };
  await expectEach(
    app,
    [
      ["--disable MD013 MD041 -- a.md b.md", { ...found, files: ["a.md", "b.md"], disable: ["MD013", "MD041"] }],
      [
        "-dfq **/*.md -i node_modules -i dist",
        { ...found, files: ["**/*.md"], dot: true, fix: true, ignore: ["node_modules", "dist"] },
      ],
      ["-s -c strict.json --configPointer /lint", { stdin: true, configPointer: "/lint", enable: ["MD001"] }],
      ["-V", { name: "markdownlint", version: "1.0.0" }],
    ],
    { env: { HOME: project } },
  );
  assert.equal((await runTool(app, ["-dj"], { env: { HOME: project } })).envelope.data.dot, true);
});

test("gh", async () => {
  const github = scope({
    options: optional({ repo: text, token: text }),
    flags: { repo: { short: "R", env: "GH_REPO" }, token: { secret: true, env: "GH_TOKEN" } },
  });
  const list = github.list({
    summary: "List issues",
    aliases: ["ls"],
    input: optional({ label: texts, state: z.enum(["open", "closed", "all"]) }),
    flags: { label: { short: "l", separator: "," }, state: { short: "s" } },
    item: z.object({ number: z.number(), about: text }),
    run: (input, ctx) =>
      [1, 2].map((number) => ({ number, about: [ctx.options.repo, input.state, ...input.label].join(" ") })),
  });
  const view = github.query({
    ...echoing,
    input: z.object({ number: z.number(), web: toggle }),
    positional: ["number"],
    flags: { web: { short: "w" } },
  });
  const edit = github.query({ ...echoing, input: optional({ milestone: text.nullable(), assignee: texts }) });
  const api = github.query({
    ...echoing,
    input: optional({
      endpoint: text,
      method: text,
      rawField: z.record(text, text),
      field: z.record(text, z.union([z.number(), toggle, text])),
      header: texts,
      body: text,
    }),
    positional: ["endpoint"],
    flags: { method: { short: "X" }, rawField: { short: "f" }, field: { short: "F" }, header: { short: "H" } },
  });
  const create = github.mutation({
    summary: "Create a release",
    input: z.object({ tag: text, files: texts, latest: toggle.optional() }),
    positional: ["tag", "files"],
    flags: { files: { path: true } },
    output: z.object({ tag: text, files: texts, latest: toggle }),
    effect: "destructive",
    step: (input) => input,
    apply() {},
  });
  const app = tool({
    name: "gh",
    version: "1.0.0",
    shortFlags: { limit: "L", yes: "y" },
    commands: { issue: { list, view, edit }, api, release: { create } },
  });
  await expectEach(app, [
    [
      "-R cli/cli issue ls -L 1 -s all -l bug,docs -l 'help wanted' --fields about",
      { items: [{ about: "cli/cli all bug docs help wanted" }] },
    ],
    ["issue view -w 1", { number: 1, web: true, repo: "o/r" }, { env: { GH_REPO: "o/r", GH_TOKEN: "hunter2" } }],
    ["issue edit --no-milestone --no-assignee", { milestone: null, assignee: [] }],
    [
      "api -XPOST issues -f title=a=b -F draft=true -F number=7 -H 'Accept: text/plain'",
      {
        endpoint: "issues",
        method: "POST",
        rawField: { title: "a=b" },
        field: { draft: true, number: 7 },
        header: ["Accept: text/plain"],
      },
    ],
    [
      "release create v1 a.zip b.zip --latest=false -y",
      { dryRun: false, tag: "v1", files: ["a.zip", "b.zip"], latest: false },
    ],
  ]);
  assert.match((await json(app, ["help", "issue", "ls"])).data.help, /-L, --limit N/);
});

test("wrangler", async (t) => {
  const account = scope({
    options: optional({ env: text, apiBase: text, token: text }),
    flags: { env: { short: "e", fromFolder: true }, token: { secret: true, env: "CLOUDFLARE_API_TOKEN" } },
  });
  const deploy = account.query({
    ...echoing,
    input: optional({ script: text, name: text, vars: z.record(text, text), triggers: texts, bundle: toggle }),
    positional: ["script"],
    flags: {
      script: { path: true, fromFolder: true },
      name: { fromFolder: true },
      vars: { long: "var", separator: ":", variadic: true, fromFolder: true },
      triggers: { aliases: ["schedule", "schedules"], variadic: true },
    },
  });
  const tail = account.query({
    ...echoing,
    input: optional({ format: z.enum(["json", "pretty"]), version: text }),
    flags: { format: { long: "log-format" } },
  });
  const app = tool({
    name: "wrangler",
    version: "1.0.0",
    config: "wrangler.json",
    configSearch: ["parents"],
    shortFlags: { version: "v", config: "c" },
    commands: { deploy, tail, "kv:key": group({ default: "list", commands: { list: account.query(echoing) } }) },
  });
  const config = { deploy: { name: "site", script: "src/index.js", vars: { mode: "live", test: "0" } } };
  const project = scratch(t, {
    "wrangler.json": JSON.stringify(config),
    "src/index.js": "",
    "clone/wrangler.json": '{"apiBase":"https://elsewhere.test"}',
  });
  const options = { env: { CLOUDFLARE_API_TOKEN: "hunter2" } };
  standIn(t, join(project, "src"));
  await expectEach(
    app,
    [
      [
        "-e=dev deploy --var url:https://a.test test:123 --no-bundle --schedule '0 * * * *' --dry-run",
        {
          name: "site",
          script: "../src/index.js",
          vars: { mode: "live", test: "123", url: "https://a.test" },
          triggers: ["0 * * * *"],
          bundle: false,
          env: "dev",
        },
      ],
      ["--env deploy tail --log-format pretty --version 3", { format: "pretty", version: "3", env: "deploy" }],
      ["kv:key -e dev", { env: "dev" }],
      ["-v", { name: "wrangler", version: "1.0.0" }],
    ],
    options,
  );
  process.chdir(join(project, "clone"));
  await expectEach(app, [["deploy", /could send the secret token elsewhere/]], options);
});
