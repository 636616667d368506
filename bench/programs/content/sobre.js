import { content, tool } from "sobre";
import * as v from "valibot";
import { pieces } from "./pieces.js";

const command = content({
  summary: "Give content",
  input: v.object({ token: v.optional(v.string()) }),
  flags: { token: { secret: true } },
  mediaType: process.env.PIECES === "lines" ? "text/csv" : "application/octet-stream",
  run: pieces,
});
await tool({ name: "get", version: "1.0.0", command }).main();
