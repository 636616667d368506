// JSON_SCHEMA_TEST_SUITE names a checkout of https://github.com/json-schema-org/JSON-Schema-Test-Suite.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonSchema } from "sobre";
import { compileEnvelopeReader, compileItemReader } from "../../build/foundations/codec/reader.js";
import { attempt } from "./support.js";

const suite = process.env.JSON_SCHEMA_TEST_SUITE;
const skip = !suite && "needs JSON_SCHEMA_TEST_SUITE";

/** Nothing is fetched, so a schema that needs another document is refused as unusable, or is not judged here. */
const needsAnotherDocument = ({ schema }, file) =>
  file === "refRemote.json" ||
  file === "vocabulary.json" ||
  /"\$ref":"https?:\/\/(?:json-schema|localhost)/.test(JSON.stringify(schema));

function* cases() {
  const folder = join(suite, "tests/draft2020-12");
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    for (const group of JSON.parse(readFileSync(join(folder, file), "utf8"))) {
      for (const one of group.tests)
        yield { ...one, file, group, name: `${file}: ${group.description}: ${one.description}` };
    }
  }
}

/** Judges every case, and gives the names of those judged wrongly. */
function misjudged(t, accepts) {
  const found = { accepted: [], refused: [], unusable: [] };
  let [right, remote] = [0, 0];
  for (const one of cases()) {
    try {
      if (accepts(one.group.schema, one.data) === one.valid) right++;
      else if (one.file === "vocabulary.json") remote++;
      else found[one.valid ? "refused" : "accepted"].push(one);
    } catch (error) {
      if (error.name !== "SchemaError") throw error;
      const isRemote =
        needsAnotherDocument(one.group, one.file) ||
        /Unresolved \$(?:dynamicR|r)ef.*localhost:1234|refers to "(?:tree|extendible).*json"/.test(error.message);
      if (isRemote) remote++;
      else found.unusable.push(`${one.name}: ${error.message}`);
    }
  }
  t.diagnostic(`${right} right, ${found.accepted.length} accepted wrongly, ${remote} need another document`);
  assert.ok(right > 1000);
  assert.deepEqual(found.unusable, []);
  assert.deepEqual(
    found.refused.map(({ name }) => name),
    [],
  );
  return found.accepted;
}

test("the client agrees with the official suite, except that it tolerates unknown fields", { skip }, (t) => {
  const accepted = misjudged(t, (schema, data) => {
    const { error } = attempt(() => compileEnvelopeReader(schema).check(data));
    const isTaken =
      compileItemReader(schema).items(Buffer.from(`${JSON.stringify({ type: "item", data })}\n`), 0, []) > 0;
    assert.ok(!(isTaken && error), "the quick reader took what the general one refuses");
    return !error;
  });
  // Each must be an object that fits once some of its fields are taken away.
  const fitsWithFewerFields = ({ group, data }) => {
    const { validate } = jsonSchema(group.schema)["~standard"];
    const fewer = (value) =>
      Object.entries(value?.constructor === Object ? value : {}).flatMap(([key, field]) => {
        const { [key]: _, ...others } = value;
        return [others, ...fewer(others), ...fewer(field).map((less) => ({ ...value, [key]: less }))];
      });
    return (
      JSON.stringify(group.schema).includes('"additionalProperties":false') &&
      fewer(data).some((less) => !validate(less).issues)
    );
  };
  assert.deepEqual(
    accepted.filter((one) => !fitsWithFewerFields(one)).map(({ name }) => name),
    [],
  );
});

test("jsonSchema agrees with the official suite", { skip }, (t) => {
  const accepted = misjudged(t, (schema, data) => !jsonSchema(schema)["~standard"].validate(data).issues);
  assert.deepEqual(
    accepted.map(({ name }) => name),
    [],
  );
});
