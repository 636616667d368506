import { writeFile } from "node:fs/promises";
import { mutation, tool } from "sobre";
import * as v from "valibot";

const greet = mutation({
  summary: "Write a greeting to a file",
  input: v.object({ name: v.string(), times: v.optional(v.number(), 1) }),
  positional: ["name"],
  output: v.object({ greeting: v.string() }),
  step: ({ name }) => ({ greeting: `Hello, ${name}` }),
  apply: ({ greeting }) => writeFile(process.env.NOTE, greeting),
});

await tool({ name: "hello", version: "1.0.0", commands: { greet } }).main();
