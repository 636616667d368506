import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { runTool } from "sobre/testing";
import { cli } from "../dist/cli.js";
import spanish from "../dist/spanish.js";
import { office } from "./invoice.js";
import { csv } from "./samples.js";

test("every sentence in the source has a Spanish one, with the same places", () => {
  const folder = new URL("../src/", import.meta.url);
  const files = readdirSync(folder, { recursive: true }).filter((name) => /(?<!spanish)\.ts$/.test(name));
  const source = files.map((name) => readFileSync(new URL(name, folder), "utf8")).join("\n");
  const sentences = [...source.matchAll(/(?<=[( ])(["'])((?:[A-Z][a-z]* |["{-])(?:(?!\1).)* [a-z]+ (?:(?!\1).)*)\1/g)];
  assert.ok(sentences.length > 60);
  assert.deepEqual(
    sentences.map((match) => match[2]).filter((text) => !(text in spanish) && !/ de | = |=>/.test(text)),
    [],
  );
  const places = (text) => (text.match(/\{\w+\}|--[a-z-]+/g) ?? []).sort();
  for (const [english, translated] of Object.entries(spanish)) {
    assert.ok(source.includes(english), english);
    assert.deepEqual(places(translated), places(english), english);
  }
});

test("labels and warnings are in Spanish", async (t) => {
  const { folder, ledger, state } = office(t, { "a.csv": csv(["1", "2"]).replace("121.00", "") });
  const run = (...args) => runTool(cli, [...args, "--ledger", ledger, "--lang", "es"], { state });
  const { stdout, stderr } = await run("import", folder);
  assert.match(stdout, /^Importadas +1\nDuplicadas +0\nCon errores +1$/m);
  assert.match(stderr, /a\.csv, fila 2: No tiene importe\./);
  assert.match((await run("list")).stdout, /^Tipo +Número +Fecha.*\nFactura +2 /);
});
