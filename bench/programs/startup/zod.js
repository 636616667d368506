import { readFile } from "node:fs/promises";
import { query, tool } from "sobre";
import * as z from "zod";

const greet = query({
  summary: "Greet someone, after waiting for the disk",
  input: z.object({ name: z.string(), times: z.number().default(1) }),
  positional: ["name"],
  output: z.object({ greeting: z.string(), times: z.number() }),
  run: ({ name, times }) => readFile(import.meta.filename).then(() => ({ greeting: `Hello, ${name}`, times })),
});

await tool({ name: "hello", version: "1.0.0", commands: { greet } }).main();
