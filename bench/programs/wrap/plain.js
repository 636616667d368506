// The least that a tool can do to run a program: it has no adapter, no sandbox and no parser.
import { query, tool } from "sobre";
import * as v from "valibot";

const command = query({
  summary: "Search with ripgrep",
  output: v.string(),
  run: async (_, ctx) => (await ctx.exec(["rg", "--json", "TODO", "."])).stdout,
});

await tool({ name: "plain", version: "1.0.0", command }).main();
