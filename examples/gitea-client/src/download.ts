import type { Command } from "sobre";
import { http } from "sobre/http";
import * as v from "valibot";
import { ASSET, gitea } from "./gitea.ts";

export const download: Command = gitea.content({
  summary: "Download a file of a release",
  input: v.object({ owner: v.string(), repo: v.string(), tag: v.string(), name: v.string() }),
  positional: ["owner", "repo", "tag", "name"],
  mediaType: "application/octet-stream",
  progressUnit: "bytes",
  run: (params, ctx) => http(ctx).download(ASSET, { params }),
});
