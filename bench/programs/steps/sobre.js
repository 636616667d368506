// Steps that cost nothing themselves, so that the journal is what is measured. Each is as large as a file move.
import { mutation, tool } from "sobre";
import * as v from "valibot";
import { effect, stepsOf } from "./work.js";

const blind = {
  summary: "Run steps that cannot be checked",
  input: v.object({ count: v.number() }),
  positional: ["count"],
  output: v.object({ done: v.number() }),
  paths: [],
  lock: () => "bench",
  plan: ({ count }) => stepsOf(count),
  apply: effect,
  result: ({ done }) => ({ done: done.length }),
};
const checked = { ...blind, summary: "Run steps that can be checked", check: () => "pending", undo: (step) => step };

await tool({
  name: "steps",
  version: "1.0.0",
  commands: { blind: mutation(blind), checked: mutation(checked) },
}).main();
