import { mutation, type PlanContext, tool } from "sobre";
import { fileSteps } from "sobre/files";
import * as v from "valibot";
import { isPattern, PRESETS, slug } from "./layout.ts";
import { folderId } from "./media-files.ts";
import { output, result } from "./report.ts";
import { text } from "./view.ts";

const folder = (description: string) => v.pipe(v.string(), v.nonEmpty(), v.description(description));
const folders = {
  dir: folder("The folder of photos to go through, with its subfolders"),
  dest: v.optional(folder("The archive"), "./archivo"),
};
const errors = {
  DIRECTORY_NOT_FOUND: { exit: 3, retryable: false, summary: "There is no such folder of photos" },
  UNREADABLE: { exit: 3, retryable: false, summary: "A file or folder cannot be read" },
} as const;
const pathWarning = v.object({ path: v.string(), pathBytes: v.optional(v.string()) });

const flags = { dir: { path: true }, dest: { path: true } } as const;

/** What both commands share. The file steps bring `check`, `apply` and `undo`. */
const common = {
  ...fileSteps,
  positional: ["dir"],
  flags,
  paths: ["dir", "dest"],
  lock: ({ dir, dest }: { dir: string; dest: string }) => [{ path: dir }, { path: dest }],
  output,
  errors,
  result,
  text,
} as const;

function requireFolder(dir: string, ctx: PlanContext<"DIRECTORY_NOT_FOUND">): void {
  if (!folderId(dir)) throw ctx.error("DIRECTORY_NOT_FOUND", "There is no folder {dir}.", { values: { dir } });
}

const apply = mutation({
  ...common,
  summary: "Move photos and videos into folders by capture date",
  description: "Nothing is deleted or overwritten. Sidecars, RAW files and Live Photo videos go with their photo.",
  input: v.object({
    ...folders,
    preset: v.optional(
      v.pipe(
        v.picklist(["family", "by-day"]),
        v.description("family (the default) is YYYY/MM/event; by-day is YYYY/MM/DD"),
      ),
    ),
    pattern: v.optional(
      v.pipe(
        v.string(),
        v.check(isPattern, "must be folder names made of text, {year}, {month}, {day} and {event}"),
        v.description("Folders of your own, such as {year}/{year}-{month}-{day} {event}"),
      ),
    ),
    event: v.optional(
      v.pipe(
        v.string(),
        v.check((event) => slug(event) !== "", "must have a letter or a digit"),
        v.description("The event of every photo, instead of its first keyword"),
      ),
    ),
  }),
  errors: {
    ...errors,
    SIDECAR_DAMAGED: { exit: 3, retryable: false, summary: "Only a damaged sidecar could have given a photo's date" },
  },
  flags: { ...flags, pattern: { conflicts: ["preset"] } },
  warnings: { DATES_DIFFER: pathWarning },
  examples: [
    { args: ["./inbox", "--preset", "family", "--dry-run"], summary: "Review the plan" },
    { args: ["./inbox", "--preset", "family", "--event", "Boda de Ana"], summary: "File everything under one event" },
  ],
  async plan({ dir, dest, preset = "family", pattern = PRESETS[preset], event }, ctx) {
    if (event !== undefined && !pattern.includes("{event}")) {
      throw ctx.error("INVALID_ARGUMENTS", "--event has no place in {pattern}.", { values: { pattern } });
    }
    requireFolder(dir, ctx);
    return (await import("./plan-moves.ts")).planMoves({ dir, dest, pattern, event }, ctx);
  },
});

const dedupe = mutation({
  ...common,
  summary: "Delete photos that have a byte-identical copy",
  description: "A copy in the archive or in the folder itself stays. Nothing is deleted from the archive.",
  effect: "destructive",
  input: v.object(folders),
  examples: [{ args: ["./inbox", "--dry-run"], summary: "See which copies would go" }],
  async plan(input, ctx) {
    requireFolder(input.dir, ctx);
    return (await import("./plan-deletes.ts")).planDeletes(input, ctx);
  },
});

export const cli = tool({
  name: "photo-organizer",
  version: "1.0.0",
  summary: "File photos and videos by the day they were taken",
  // It reads only photos, leaves out `ctx.stateFolders`, and changes files only through file steps.
  env: ["SOBRE_HIDDEN"],
  commands: { apply, dedupe },
});
