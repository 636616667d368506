import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "sobre";
import { http } from "sobre/http";
import * as v from "valibot";
import { gitea, REPO, size } from "./gitea.ts";

const issue = v.object({ number: v.number(), title: v.string(), state: v.string() });
type Issue = v.InferOutput<typeof issue>;

export const issues: Command = gitea.list({
  summary: "List the issues of a repository, newest first",
  input: v.object({
    owner: v.string(),
    repo: v.string(),
    follow: v.pipe(v.boolean(), v.description("Show them oldest first, and wait for new ones")),
  }),
  positional: ["owner", "repo"],
  item: issue,
  async *run({ follow, ...params }, ctx) {
    const listing = { params, size, query: { state: "all", type: "issues" } };
    if (!follow) return yield* http(ctx).list<Issue>(`${REPO}/issues`, listing);

    for (let shown = 0; ; await sleep(1000, undefined, { signal: ctx.signal })) {
      // An issue that is opened between two pages pushes another onto both, so they are kept by number.
      const fresh = new Map<number, Issue>();
      for await (const found of http(ctx).all<Issue>(`${REPO}/issues`, listing)) {
        if (found.number <= shown) break;
        fresh.set(found.number, found);
      }
      for (const found of [...fresh.values()].sort((a, b) => a.number - b.number)) {
        yield found;
        shown = found.number;
      }
    }
  },
});
