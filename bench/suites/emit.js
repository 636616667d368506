// Each program makes one million four-field items, validates each and writes it as an NDJSON line to a pipe, which this
// process drains. The time is the whole process, start-up included; Sobre runs as a real tool, through `await ctx.emit`.
// incur does not check what a handler yields, so its handler does. The hand-written peers are timed twice: writing a
// line at a time, as their libraries are normally used, and with the lines gathered by hand into batches of 64 KiB.
import assert from "node:assert/strict";
import { here, measure, report, timeNode, timeNodeWithMemory } from "../harness.js";
import { COUNT, item } from "../programs/emit/items.js";

export const peers = ["ajv", "fast-json-stringify", "incur", "sonic-boom", "zod"];

const MEMORY_TARGET_MB = 120;

export async function run() {
  let itemBytes = 0;
  for (let index = 0; index < COUNT; index++) itemBytes += JSON.stringify(item(index)).length;
  const contender =
    (program, ...args) =>
    async () => {
      const result = await timeNodeWithMemory([here(import.meta, `../programs/emit/${program}.js`), ...args]);
      assert.ok(result.bytes > itemBytes, `${program} did not write every item`);
      return result;
    };
  const handWritten = (suffix, batchLength) => ({
    [`JSON.stringify + zod${suffix}`]: contender("zod", batchLength),
    [`ajv + fast-json-stringify + sonic-boom${suffix}`]: contender("ajv", batchLength),
  });
  const byLine = { incur: contender("incur", "--format", "jsonl"), ...handWritten("", "0") };
  const batched = handWritten(", batched", "65536");
  const results = await measure({ sobre: contender("sobre", "--format", "ndjson"), ...byLine, ...batched });
  const against = (some) => Object.fromEntries(["sobre", ...Object.keys(some)].map((name) => [name, results[name]]));
  report(`Emit ${COUNT.toLocaleString("en")} validated items into a pipe`, against(byLine), { target: 3 });
  report("The same, against peers batched by hand", against(batched), { target: 2 });
  const floor = await measure({
    "the handler alone": () => timeNode([here(import.meta, "../programs/emit/handler.js")]),
  });
  report("The floor: making and awaiting the items, with nothing checked or written", floor, {
    ours: "the handler alone",
  });
  const memory = { sobre: { value: results.sobre.mb }, limit: { value: MEMORY_TARGET_MB } };
  report("Peak memory while emitting them", memory, { target: 1, unit: "MB" });
}
