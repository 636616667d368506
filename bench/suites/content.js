// A content command writing into a pipe, as a whole process, beside Node's own `pipeline` to stdout. With a secret, Sobre
// also searches every byte for each of its spellings, which the peer does not.
import assert from "node:assert/strict";
import { here, measure, report, timeNodeWithMemory } from "../harness.js";

export async function run() {
  for (const [PIECES, work] of [
    ["blocks", "256 MB of bytes"],
    ["lines", "a million lines"],
  ]) {
    const time =
      (program, args = [], env = {}) =>
      async () => {
        const script = here(import.meta, `../programs/content/${program}.js`);
        const result = await timeNodeWithMemory([script, ...args], { env: { ...process.env, PIECES, ...env } });
        assert.ok(result.bytes > 20_000_000, `${program} did not write everything`);
        return result;
      };
    const { pipeline, ...ours } = await measure(
      {
        "": time("sobre"),
        ", with a secret": time("sobre", [], { GET_TOKEN: "9f86d081884c7d659a2feaa0c55ad015" }),
        ", as events": time("sobre", ["--format", "ndjson"]),
        pipeline: time("pipeline"),
      },
      3,
    );
    for (const [how, sobre] of Object.entries(ours)) report(`Content: ${work}${how}`, { sobre, pipeline });
  }
}
