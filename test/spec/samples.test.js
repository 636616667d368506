import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { BUILT_IN_ERRORS, ERROR_CODE_PATTERN, SIGNAL_EXIT } from "../../build/foundations/contract/exit-codes.js";
import { LIMITS } from "../../build/foundations/contract/limits.js";
import { jsonLines, root } from "../support/process.js";

const read = (...path) => JSON.parse(readFileSync(join(root, "spec", ...path), "utf8"));
const kinds = ["envelope", "event", "manifest"];
const ajv = new Ajv({ allowUnionTypes: true });
for (const kind of kinds) ajv.addSchema(read(`${kind}.schema.json`), `${kind}.schema.json`);

for (const kind of kinds) {
  for (const verdict of readdirSync(join(root, "spec/samples", kind))) {
    for (const name of readdirSync(join(root, "spec/samples", kind, verdict))) {
      test(`${kind} sample ${name} is ${verdict}`, () => {
        const sample = read("samples", kind, verdict, name);
        assert.equal(ajv.validate(`${kind}.schema.json`, sample), verdict === "valid", ajv.errorsText());
        if (kind !== "event") return;
        assert.equal(ajv.validate("event.schema.json#/$defs/readable", sample), verdict !== "invalid");
      });
    }
  }
}

test("the envelope's schema has the same limits as the code", () => {
  const { error, warnings, meta } = read("envelope.schema.json").properties;
  assert.equal(error.properties.code.pattern, ERROR_CODE_PATTERN.source);
  assert.equal(warnings.maxItems, LIMITS.warnings + 1);
  assert.equal(meta.properties.operationId.maxLength, LIMITS.operationIdLength);
});

const prose = readFileSync(join(root, "spec/README.md"), "utf8");

test("the specification's table of errors is the code's", () => {
  const rows = [...prose.matchAll(/^\| `([A-Z_]+)` +\| (\d|128 \+ n) +\|/gm)];
  const stated = rows.map(([, code, exit]) => [code, exit.length === 1 ? Number(exit) : SIGNAL_EXIT.SIGINT]);
  assert.deepEqual(
    stated,
    Object.entries(BUILT_IN_ERRORS).map(([code, { exit }]) => [code, exit]),
  );
});

test("the specification's own examples are valid", () => {
  const lines = [...prose.matchAll(/```json\n(.*?)\n```/gs)].flatMap(([, block]) => jsonLines(block));
  assert.ok(lines.length > 0);
  for (const line of lines) {
    assert.ok(ajv.validate(`${line.type ? "event" : "envelope"}.schema.json`, line), ajv.errorsText());
  }
});
