import { query, tool } from "sobre";
import * as v from "valibot";
import { rows } from "./rows.js";

// Measuring a path makes V8 join its pieces, which anything that writes it must also pay for.
const run = () => rows().reduce((bytes, { path }) => bytes + Buffer.byteLength(path), 0);
const command = query({ summary: "Measure rows", output: v.number(), run });
await tool({ name: "tables", version: "1.0.0", command }).main();
