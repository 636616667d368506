// The work of zod.js with no framework.
import { readFile } from "node:fs/promises";
import * as z from "zod";

const { name, times } = z.object({ name: z.string(), times: z.number().default(1) }).parse({ name: process.argv[3] });
await readFile(import.meta.filename);
const output = z.object({ greeting: z.string(), times: z.number() });
console.log(JSON.stringify(output.parse({ greeting: `Hello, ${name}`, times })));
