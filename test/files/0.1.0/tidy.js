// The tool whose journal is in journal.sql: release 0.1.0 ran it, and was killed in the middle of its last move.
import { mutation, tool } from "sobre";
import { filePlan, fileSteps } from "sobre/files";
import * as v from "valibot";

const tidy = mutation({
  ...fileSteps,
  summary: "Make one step of each kind",
  output: v.object({ done: v.number() }),
  paths: [],
  async plan(_input, ctx) {
    const files = filePlan(ctx);
    return [
      files.write("replaced", "new", { replace: true }),
      files.delete("deleted"),
      await files.deleteDuplicate("duplicate", "twin"),
      files.move("moved", "folder/moved"),
      files.write("written", "new"),
    ];
  },
  result: ({ done }) => ({ done: done.length }),
});

await tool({ name: "tidy", version: "1.0.0", commands: { tidy } }).main();
