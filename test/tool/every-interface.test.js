import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "sobre/client";
import { SERVERS, session } from "../agents/session.js";
import { bin, runNode, start } from "../support/process.js";

const argv = [process.execPath, fileURLToPath(new URL("output-tool.js", import.meta.url))];

test("the client gets content, a revealed secret and a whole list", async () => {
  const out = await connect(argv);
  assert.equal((await out.logo()).data.base64, "iVBOR/8=");
  const pieces = [];
  for await (const event of out.notes.stream()) if (event.type === "item") pieces.push(event.data.text);
  assert.equal(pieces.join(""), "first\nsecond\n");
  assert.equal((await out.token()).data.value, "open sesame");
  assert.equal((await out.files({}, { limit: "all" })).data.items.length, 3);
});

for (const server of Object.keys(SERVERS)) {
  test(`${server}: a model gets text content, and neither a revealed secret nor a way to write a file`, async (t) => {
    const { call, tools } = await session(t, { argv, server });
    assert.match((await call("out_notes")).text, /second/);
    assert.equal(tools.out_notes.inputSchema.properties?.output, undefined);
    assert.equal((await call("out_notes", { output: "made.txt" })).result.isError, true);
    assert.doesNotMatch(JSON.stringify((await call("out_token")).result), /sesame/);
  });
}

test("sobre run keeps a revealed secret out of evidence, and repeats nothing on one pipe", async () => {
  const evidence = await runNode(bin("sobre"), ["run", "--evidence", "--", ...argv, "token"]);
  assert.deepEqual([evidence.code, /sesame/.test(evidence.stdout)], [0, false]);
  const line = [process.execPath, bin("sobre"), "run", "--json", "--", ...argv, "lint"];
  const { stdout } = await start(["sh", "-c", '"$@" 2>&1', "sh", ...line]).done;
  assert.match(stdout, /^Looking\.\n\{.*\}\n$/);
});
