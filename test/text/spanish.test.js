import assert from "node:assert/strict";
import { test } from "node:test";
import * as v from "valibot";
import spanish from "../../build/authoring/text/spanish.js";
import { builtInMessages } from "./messages.js";
import { giving, lines, runText } from "./run.js";

const messages = builtInMessages();

test("every built-in message has a Spanish one", () => {
  const missing = [...messages].filter(([english]) => !Object.hasOwn(spanish, english));
  assert.deepEqual(missing, [], "Add these to src/authoring/text/spanish/.");
});

test("no Spanish message outlives its English one", () => {
  assert.deepEqual(
    Object.keys(spanish).filter((english) => !messages.has(english)),
    [],
  );
});

test("a translation keeps the places and the flags", () => {
  const fixed = (text) => (text.match(/\{\w+\}|--[a-z-]+/g) ?? []).sort();
  for (const [english, translated] of Object.entries(spanish))
    assert.deepEqual(fixed(translated), fixed(english), english);
});

const data = { totalBytes: 1_500_000, complete: true, word: "yes" };
const app = giving(data, { output: v.object({ totalBytes: v.number(), complete: v.boolean(), word: v.string() }) });
const env = { LANG: "es_MX.UTF-8" };

test("the locale translates views, help and errors, and never the data", async () => {
  assert.equal(
    (await runText(app, [], { env })).stdout,
    lines("total bytes  1,5 MB", "complete     sí", "word         yes"),
  );
  assert.match((await runText(app, ["--help"], { env })).stdout, /^Códigos de salida\n {2}0 +Éxito$/m);
  assert.match(
    (await runText(app, ["--jsno"], { env })).stderr,
    /^error: INVALID_ARGUMENTS: Opción desconocida.*\nconsejo: ¿Querías decir --json\?/,
  );
  assert.deepEqual(JSON.parse((await runText(app, ["--json", "--lang", "es"])).stdout).data, data);
});
