import { existsSync, lstatSync, opendirSync, realpathSync } from "node:fs";
import { join, normalize, relative, resolve } from "node:path";
import type { Command, PlanContext } from "sobre";
import { pathFields } from "sobre/files";
import * as v from "valibot";
import { folderOf, namesIn } from "./folders.ts";
import { removeStaleLocks, requireAccess, runLocking } from "./locks.ts";
import { path, repoIfLocal, repository } from "./repository.ts";
import { excluding } from "./restic.ts";
import { count, readSnapshots, short } from "./snapshots.ts";
import { survey } from "./survey.ts";

type Message =
  | { message_type: "status"; bytes_done?: number }
  | { message_type: "error"; during: string; item: string }
  | { message_type: "summary"; snapshot_id: string; total_files_processed: number; total_bytes_processed: number };

interface Made {
  snapshotId: string;
  files: number | null;
  totalBytes: number | null;
}

const INCOMPLETE = 3;

const errors = {
  DIRECTORY_NOT_FOUND: { exit: 3, retryable: false, summary: "There is no such folder" },
  DIRECTORY_UNREADABLE: { exit: 3, retryable: false, summary: "The folder cannot be opened" },
  DIRECTORY_EMPTY: { exit: 3, retryable: false, summary: "The folder is empty, and has no name to be saved under" },
  SOURCE_UNREADABLE: { exit: 5, retryable: false, summary: "The snapshot lacks files that could not be read" },
} as const;

function requireFolder(dir: string, ctx: PlanContext<keyof typeof errors>): void {
  try {
    opendirSync(dir).closeSync();
  } catch (error) {
    const values = { dir, reason: (error as NodeJS.ErrnoException).code ?? "" };
    if (values.reason === "ENOTDIR") {
      throw ctx.error("DIRECTORY_NOT_FOUND", "{dir} is not a folder.", {
        values,
        hint: "Give the folder that holds it.",
      });
    }
    throw values.reason === "ENOENT"
      ? ctx.error("DIRECTORY_NOT_FOUND", "There is no folder {dir}.", { values })
      : ctx.error("DIRECTORY_UNREADABLE", "{dir} cannot be opened ({reason}).", { values });
  }
}

/** The repository's path from `dir`, if it lies inside: it must not be backed up into itself. */
function repositoryInside(dir: string, repo: string): string | undefined {
  const folder = folderOf(repo);
  if (!folder || !existsSync(folder)) return;
  const way = relative(realpathSync(dir), realpathSync(folder));
  return /^\.\.(\/|$)/.test(way) ? undefined : way;
}

/** Of `.` and `..` restic saves only what is in them, and it refuses to make a snapshot of nothing. */
function requireContent(dir: string, leftOut: string | undefined, ctx: PlanContext<keyof typeof errors>): void {
  if (!/^(\.\.?(\/|$))+$/.test(normalize(dir)) || namesIn(dir).some((name) => name !== leftOut)) return;
  throw ctx.error("DIRECTORY_EMPTY", "{dir} is empty.", {
    values: { dir },
    hint: "To back up an empty folder, give it by its name.",
  });
}

function reportUnreadable(unreadable: string, ctx: Pick<PlanContext, "fail" | "t">): void {
  const fields = pathFields("path", unreadable);
  ctx.fail("UNREADABLE_FILE", ctx.t("{path} cannot be read.", { path: fields.path }), fields);
}

export const create: Command = repository.mutation({
  summary: "Back up a folder as a new snapshot",
  input: v.object({ dir: path("The folder to back up") }),
  positional: ["dir"],
  flags: { dir: { path: true } },
  output: v.object({
    dir: v.string(),
    snapshotId: v.pipe(v.nullable(v.string()), v.description("Null in a dry run")),
    files: count,
    totalBytes: count,
  }),
  errors,
  warnings: { UNREADABLE_FILE: v.object({ path: v.string(), pathBytes: v.optional(v.string()) }) },
  examples: [{ args: ["./documentos", "--repo", "./repo"] }],
  paths: (_, ctx) => ["dir", ...repoIfLocal(ctx)] as const,
  progressUnit: "bytes",

  async step({ dir }, ctx) {
    requireFolder(dir, ctx);
    await requireAccess(ctx.restic, "shared");
    ctx.restic.requireWritable();
    const leftOut = repositoryInside(dir, ctx.restic.repo);
    if (leftOut === "") throw ctx.error("INVALID_ARGUMENTS", "{dir} is the repository itself.", { values: { dir } });
    requireContent(dir, leftOut, ctx);
    const found = await survey(dir, leftOut, ctx.signal);
    for (const unreadable of found.unreadable) reportUnreadable(unreadable, ctx);
    return { dir, leftOut, snapshotId: null, ...found };
  },

  async apply({ dir, leftOut, totalBytes, unreadable }, ctx): Promise<Made> {
    // Given a link to a folder, restic would store the link and nothing else.
    const source = lstatSync(resolve(dir)).isSymbolicLink() ? realpathSync(dir) : dir;
    const exclude = leftOut ? [excluding(resolve(source, leftOut))] : [];
    const reported = new Set(unreadable.map((known) => known.toWellFormed()));
    let made: Made | undefined;
    const ending = await runLocking<Message>(
      ctx.restic,
      "shared",
      ["backup", "--no-scan", `--tag=${ctx.key}`, ...exclude],
      {
        operands: [source],
        accept: [INCOMPLETE],
        env: { RESTIC_HOST: ctx.env.RESTIC_HOST },
        onMessage(message) {
          if (message.message_type === "status") {
            ctx.progress(Math.min(message.bytes_done ?? 0, totalBytes), totalBytes);
          }
          if (message.message_type === "summary") {
            const { snapshot_id, total_files_processed, total_bytes_processed } = message;
            made = { snapshotId: snapshot_id, files: total_files_processed, totalBytes: total_bytes_processed };
          }
          if (message.message_type !== "error") return;
          const asGiven = join(dir, relative(source, message.item));
          if (!reported.has(asGiven)) reportUnreadable(asGiven, ctx);
          reported.add(asGiven);
        },
      },
    );
    if (!made) throw ctx.restic.failure(ending);
    if (ctx.attempted) await removeStaleLocks(ctx.restic);
    ctx.progress(totalBytes, totalBytes);
    if (ending.exitCode === 0) return made;
    throw ctx.error("SOURCE_UNREADABLE", "The snapshot was made without the files that could not be read.", {
      data: made,
    });
  },

  // The tag is saved with the snapshot, in one write, so it shows for certain whether an earlier attempt got that far.
  async check({ files }, ctx) {
    if (!ctx.attempted) return "pending";
    const [made] = await readSnapshots(ctx.restic, { tag: ctx.key });
    if (!made) return "pending";
    if ((made.files ?? files) < files) {
      ctx.fail("FEWER_FILES", ctx.t("The snapshot has fewer files than the plan. The run that knew why was killed."));
    }
    return { state: "done", outcome: { snapshotId: made.id, files: made.files, totalBytes: made.totalBytes } };
  },

  counts: ({ files }) => ({ completed: files }),
  label: ({ dir }) => `back up ${dir}`,
  text({ dir, snapshotId, files, totalBytes }, view) {
    const values = { dir, id: short(snapshotId ?? ""), files: view.count(files), size: view.size(totalBytes) };
    const message = snapshotId
      ? "Saved {dir} as snapshot {id} (files: {files}, {size})."
      : "Would save {dir} (files: {files}, {size}).";
    return view.t(message, values);
  },
});
