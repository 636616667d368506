import assert from "node:assert/strict";
import { test } from "node:test";
import { helpText } from "../../build/authoring/text/help.js";
import { createScreen } from "../../build/authoring/text/screen.js";
import { fill } from "../../build/foundations/contract/failure.js";
import { command, manifestOf, saying, shop } from "../reference/manifests.js";
import { giving, runText } from "./run.js";

function help(manifest, path, columns) {
  const channel = { terminal: columns && { columns } };
  const screen = createScreen({ stdout: channel, stderr: channel, env: {} }, { color: false, quiet: false, t: fill });
  return helpText(manifest, path, screen.layout(), fill);
}

function assertSays(text, phrases) {
  const flowed = text.replace(/\s+/g, " ");
  for (const phrase of phrases) assert.ok(flowed.includes(phrase), `No "${phrase}" in:\n${text}`);
}

test("a command's help gives its inputs, examples, output and errors", () => {
  const text = help(shop, ["orders", "export"]);
  assertSays(text, [
    "Write orders to a file Reads every order. Nothing is sent anywhere. Also called: dump",
    "Usage shop orders export STATE [FILES...] [OPTIONS]",
    "STATE Which orders (one of: open, paid)",
    "-s, --sort-by, --order CHOICE one of: date, total, last name; default: date",
    "--retries N from 0 to 9; env: SHOP_RETRIES; needs --template",
    "--template TEXT A layout (not with --sort-by)",
    "--header, --no-header default: true",
    "--legacy deprecated: Use --template.",
    "--token-file FILE secret; env: SHOP_TOKEN",
    "# Paid orders shop orders export paid 'my file.csv'",
    "count How many (integer) kind full | part batch string; trusted orders object[]",
    "orders.note string | null; optional; untrusted",
    "SHOP_CLOSED The shop is closed (exit 3; retryable)",
    "Exit codes 0 Success 2 Invalid arguments",
  ]);
  assert.doesNotMatch(text, /hunter2|--token |knob|--dry-run|--cursor/);
});

test("the tool's and a group's help list what is directly under them", () => {
  assertSays(help(shop, []), [
    "shop 2.1.0 Run a shop",
    "Commands orders Work with orders stock Run stock For more",
    "--describe",
  ]);
  assertSays(help(shop, ["orders"]), ["export, dump Write orders to a file purge Run orders purge (destructive)"]);
});

test("a hidden command is listed nowhere, but has its own help", () => {
  assert.doesNotMatch(help(shop, []), /backdoor/);
  assertSays(help(shop, ["backdoor"]), ["Run backdoor"]);
});

test("lists and commands with effects have their own flags", () => {
  assertSays(help(shop, ["stock"]), ["--limit N", "for each item sku string; untrusted"]);
  assertSays(help(shop, ["orders", "purge"]), ["can destroy data", "shop operations undo ID", "--expect-plan DIGEST"]);
});

test("a tool that is one command has one page", async () => {
  const { stdout } = await runText(giving({}), ["--help"]);
  assertSays(stdout, ["demo 1.0.0 Show Usage demo [OPTIONS]", "--describe", "128+n"]);
  assert.doesNotMatch(stdout, /COMMAND/);
});

test("help wraps to the terminal, and loses no word", () => {
  for (const path of [[], ["orders", "export"]]) {
    const narrow = help(shop, path, 44);
    assert.deepEqual(
      narrow.split("\n").filter((line) => line.length > 44),
      [],
    );
    assert.deepEqual(narrow.split(/\s+/), help(shop, path).split(/\s+/));
  }
});

test("a manifest's text stays text", () => {
  for (const path of [[], ["go"]]) {
    const text = help(saying("a\u001b[2J\u202e\rb"), path);
    assert.ok(text.includes(String.raw`a\u001b[2J\u202e\rb`));
    assert.doesNotMatch(text, /[^\P{Cc}\n]|\u202e/u);
  }
});

test("fields are found through unions, records and references that loop", () => {
  const node = {
    type: "object",
    properties: { name: { type: "string" }, children: { type: "array", items: { $ref: "#/$defs/node" } } },
    required: ["name", "children"],
  };
  const variant = (trust) => ({
    type: "object",
    properties: { text: { type: "string", "x-trust": trust } },
    required: ["text"],
  });
  const properties = {
    tree: { $ref: "#/$defs/node" },
    either: { anyOf: [variant("trusted"), variant(undefined)] },
    counts: { type: "object", additionalProperties: { type: "integer" } },
    anything: {},
  };
  const output = { type: "object", $defs: { node }, properties, required: Object.keys(properties) };
  assertSays(help(manifestOf([command([], { output })]), []), [
    "tree object tree.name string; untrusted tree.children object[] either object either.text string; untrusted",
    "counts object; untrusted counts.* integer anything any; untrusted",
  ]);
});
