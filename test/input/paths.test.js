import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { content } from "sobre";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, json, toolOf } from "../tool/support.js";
import { expectEach, standIn } from "./support.js";

const input = z
  .object({
    dest: z.string(),
    more: z.array(z.string()),
    note: z.string(),
    to: z.object({ file: z.string().meta({ "x-path": true }) }),
  })
  .partial();
const flags = { dest: { path: true, env: "DEST" }, more: { path: true } };
const env = { HOME: "/home/ana" };

test("~ is the home folder in a path from any source, and in nothing else", async (t) => {
  const HOME = scratch(t, { "in.json": '{"dest":"~/in"}', "c.json": '{"dest":"~/config","more":"near"}' });
  standIn(t, scratch(t));
  const cache = echo(z.object({ dir: z.string().default("~/.cache") }), { flags: { dir: { path: true } } });
  await expectEach(
    toolOf({ go: echo(input, { flags }), cache }, { config: "demo.json" }),
    [
      [
        "go --dest=~/a --more=~ --more a/~ --note=~/a",
        { dest: "/home/ana/a", more: ["/home/ana", "a/~"], note: "~/a" },
      ],
      ["go --to.file=~/a", { to: { file: "/home/ana/a" } }],
      ["go", { dest: "/home/ana/v" }, { env: { ...env, DEST: "~/v" } }],
      ["go --input=~/in.json", { dest: join(HOME, "in") }, { env: { HOME } }],
      ["go --config=~/c.json", { dest: join(HOME, "config"), more: [join(HOME, "near")] }, { env: { HOME } }],
      ["cache", { dir: "/home/ana/.cache" }],
      ["go --dest=~$report.docx", { dest: "~$report.docx" }],
      ["go --dest=~bob/photos", /could be a home folder/],
      ["go --dest=", /--dest is an empty path/],
    ],
    { env },
  );
});

test("a file named ~ is never taken for the home folder", async (t) => {
  standIn(t, scratch(t, { "~": "", "~old/a": "" }));
  await expectEach(
    toolOf({ go: echo(input, { flags }) }),
    [
      ["go --dest ~", /Write the whole path, or \.\/~/],
      ["go --dest ./~ --more ~old/a", { dest: "./~", more: ["~old/a"] }],
    ],
    { env },
  );
});

test("--output knows the home folder too", async (t) => {
  const HOME = scratch(t);
  const page = content({ summary: "Print", mediaType: "text/plain", run: () => "text" });
  await json(toolOf({ page }), ["page", "--output=~/page.txt"], { env: { HOME } });
  assert.equal(readFileSync(join(HOME, "page.txt"), "utf8"), "text");
});
