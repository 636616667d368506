import type { Command } from "sobre";
import { http } from "sobre/http";
import * as v from "valibot";
import { gitea, size } from "./gitea.ts";

export const repos: Command = gitea.list({
  summary: "List your repositories",
  item: v.object({ owner: v.string(), name: v.string(), private: v.boolean() }),
  examples: [{ args: [] }],
  async *run(_, ctx) {
    const found = http(ctx).list<{ owner: { login: string }; name: string; private: boolean }>("/user/repos", { size });
    for await (const repo of found) yield { ...repo, owner: repo.owner.login };
  },
});
