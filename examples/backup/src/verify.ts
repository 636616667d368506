import type { Command } from "sobre";
import * as v from "valibot";
import { runLocking } from "./locks.ts";
import { repository } from "./repository.ts";

/** As in `[0:02] 50.00%  2 / 4 packs`. */
const PROGRESS = /^\[[\d:]+\] +[\d.]+% +(\d+) \/ (\d+) (packs|snapshots)/;

export const verify: Command = repository.query({
  summary: "Check that all the stored data is there and intact",
  description: "It holds the repository's lock meanwhile, so no backup can run beside it.",
  input: v.object({
    quick: v.optional(v.pipe(v.boolean(), v.description("Check the structure, and read no file's content")), false),
  }),
  output: v.object({ dataRead: v.boolean() }),
  examples: [{ args: ["--repo", "./repo"] }],

  // With --json, `check` reports no progress.
  async run({ quick }, ctx) {
    await runLocking(ctx.restic, "exclusive", ["--no-cache", "check", ...(quick ? [] : ["--read-data"])], {
      text: true,
      onText(line) {
        const [, done, total, unit] = PROGRESS.exec(line) ?? [];
        if (unit === (quick ? "snapshots" : "packs")) ctx.progress(Number(done), Number(total));
      },
    });
    return { dataRead: !quick };
  },
  text: ({ dataRead }, view) => view.t(dataRead ? "All the data is intact." : "The structure is intact."),
});
