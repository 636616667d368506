import { basename } from "node:path";
import type { Command } from "sobre";
import { http } from "sobre/http";
import * as v from "valibot";
import { checksumOfAsset, checksumOfFile } from "./checksums.ts";
import { gitea, RELEASE, REPO, type Release, TAG } from "./gitea.ts";
import { type Step, steps } from "./steps.ts";

/** Checked here, so that a dry run refuses what Gitea would. */
const plainName = v.pipe(v.string(), v.regex(/^\w+(?:[.-]\w+)*$/), v.maxLength(100));

export const publish: Command = gitea.mutation({
  summary: "Publish a file in a release, and make the repository and the release if they are missing",
  input: v.object({ repo: plainName, tag: plainName, file: v.string() }),
  positional: ["repo", "tag", "file"],
  flags: { file: { path: true } },
  output: v.object({ owner: v.string(), repo: v.string(), tag: v.string(), name: v.string() }),
  errors: { FILE_UNREADABLE: { exit: 3, retryable: false }, FILE_DIFFERS: { exit: 3, retryable: false } },
  examples: [{ args: ["notes", "v1", "notes.txt"] }],
  paths: ["file"],
  contents: ["file"],
  lock: ({ repo }) => repo,
  rollback: true,
  ...steps,
  async plan({ repo, tag, file }, ctx) {
    const sha256 = await checksumOfFile(file);
    if (!sha256) throw ctx.error("FILE_UNREADABLE", "{file} is not a file that can be read.", { values: { file } });
    const api = http(ctx);
    const { login: owner } = await api.get<{ login: string }>("/user");
    const params = { owner, repo, tag, name: basename(file) };
    const release = await api.find<Release>(RELEASE, { params });

    const planned: Step[] = [];
    if (!(await api.find(REPO, { params }))) planned.push({ kind: "repository", params });
    if (!release) planned.push({ kind: "release", params, newTag: !(await api.find(TAG, { params })) });
    if (!release?.assets.some(({ name }) => name === params.name)) {
      planned.push({ kind: "asset", params, file, sha256, releaseId: release?.id });
    } else if ((await checksumOfAsset(api, params)) !== sha256) {
      throw ctx.error("FILE_DIFFERS", "Release {tag} already has another file named {name}.", { values: params });
    }
    return { steps: planned, facts: params };
  },
});
