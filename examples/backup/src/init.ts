import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "sobre";
import * as v from "valibot";
import { folderOf, namesIn } from "./folders.ts";
import { repoIfLocal, repository } from "./repository.ts";

const ABSENT = 10;
const OTHER_PASSWORD = 12;

/** A new disk or a synced folder has hidden files and `lost+found` before anyone puts anything there. */
const visibleIn = (folder: string): string[] =>
  existsSync(folder) ? namesIn(folder).filter((name) => !name.startsWith(".") && name !== "lost+found") : [];

const BEFORE_CONFIG =
  /^(?:data(?:\/[\da-f]{2})?|index|locks|snapshots|keys(?:\/[\da-f]{64}(?:-tmp-\d+)?)?|config-tmp-\d+)$/;

/** What an `init` leaves when a kill or a full disk stops it: restic's empty folders, and at most a key to nothing. */
function isUnfinished(folder: string): boolean {
  const names = visibleIn(folder);
  const below = (name: string): string[] =>
    name.startsWith("config")
      ? []
      : readdirSync(join(folder, name), { recursive: true }).map((path) => `${name}/${path}`);
  const ours = (paths: string[]): boolean => paths.every((path) => BEFORE_CONFIG.test(path));
  try {
    return names.length > 0 && ours(names) && ours(names.flatMap(below));
  } catch {
    return false;
  }
}

export const init: Command = repository.mutation({
  summary: "Make an empty repository",
  output: v.object({ repo: v.string() }),
  errors: {
    REPOSITORY_EXISTS: { exit: 3, retryable: false, summary: "There is a repository there already" },
    DIRECTORY_NOT_EMPTY: { exit: 3, retryable: false, summary: "The folder holds other files" },
  },
  examples: [{ args: ["--repo", "./new-repo"] }],
  paths: (_, ctx) => repoIfLocal(ctx),
  lock: (_, { restic: { repo } }) => (folderOf(repo) ? { path: folderOf(repo) as string } : repo),

  async step(_, ctx) {
    const { repo } = ctx.restic;
    const { exitCode } = await ctx.restic.look(["cat", "config"], { accept: [ABSENT, OTHER_PASSWORD] });
    if (exitCode !== ABSENT) {
      throw ctx.error("REPOSITORY_EXISTS", "There is a repository at {repo} already.", { values: { repo } });
    }
    ctx.restic.requireWritable();
    // restic would mix its own folders with those that are there, even inside one called `data`.
    const folder = folderOf(repo);
    if (folder !== undefined && visibleIn(folder).length > 0 && !isUnfinished(folder)) {
      throw ctx.error("DIRECTORY_NOT_EMPTY", "{repo} is not empty.", {
        values: { repo },
        hint: "--repo is where the backups will be kept. Name a new or empty folder.",
      });
    }
    return { repo };
  },
  async check(_, { attempted, restic }) {
    const made = attempted && (await restic.look(["cat", "config"], { accept: [ABSENT] })).exitCode === 0;
    return made ? "done" : "pending";
  },
  async apply({ repo }, { restic }) {
    const folder = folderOf(repo);
    // restic refuses a folder that has a key.
    if (folder !== undefined && isUnfinished(folder)) rmSync(join(folder, "keys"), { recursive: true, force: true });
    await restic.run(["init"]);
  },
  label: ({ repo }) => `init ${repo}`,
  text: ({ dryRun, repo }, view) =>
    view.t(
      dryRun
        ? "Would make a repository at {repo}."
        : "Made a repository at {repo}. Without its password it cannot be read.",
      { repo },
    ),
});
