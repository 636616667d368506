import { list, mutation, query, tool } from "sobre";
import * as v from "valibot";

const show = query({
  summary: "Show the settings",
  input: v.object({
    format: v.optional(v.picklist(["png", "svg"]), "png"),
    version: v.optional(v.string()),
    verbose: v.optional(v.number(), 0),
    color: v.optional(v.picklist(["auto", "always", "never"]), "auto"),
    tag: v.optional(v.array(v.string()), ["new"]),
    define: v.optional(v.record(v.string(), v.string())),
    db: v.optional(v.object({ host: v.string(), maxSize: v.optional(v.number()) })),
    out: v.optional(v.string()),
  }),
  flags: {
    format: { long: "image-format" },
    verbose: { short: "v", count: true },
    color: { implied: "always" },
    tag: { variadic: true, conflicts: ["format"] },
    out: { path: true },
  },
  examples: [
    { args: ["-qvv", "--color", "--version", "2", "--tag", "a", "b"] },
    { args: ["--image-format=svg", "--db.host", "h"] },
  ],
  output: v.object({ given: v.string() }),
  run: (input) => ({ given: JSON.stringify(input) }),
});

const quotas = list({
  summary: "List quotas",
  input: v.object({ limit: v.number() }),
  flags: { limit: { long: "quota" } },
  examples: [{ args: ["--quota", "7"] }],
  item: v.object({ quota: v.number() }),
  run: ({ limit }) => [0, 1, 2].map((more) => ({ quota: limit + more })),
});

const vote = mutation({
  summary: "Record a vote",
  input: v.object({ yes: v.number(), operationId: v.string() }),
  flags: { yes: { long: "in-favour" }, operationId: { long: "motion" } },
  examples: [{ args: ["-y", "--in-favour", "3", "--motion", "m"] }],
  output: v.object({ yes: v.number(), operationId: v.string() }),
  step: (input) => input,
  apply() {},
});

await tool({
  name: "names",
  version: "1.0.0",
  shortFlags: { quiet: "q", yes: "y" },
  default: "show",
  commands: { show, quotas, vote },
}).main();
