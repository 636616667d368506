import { type Tool, tool } from "sobre";
import { download } from "./download.ts";
import { gitea } from "./gitea.ts";
import { issues } from "./issues.ts";
import { publish } from "./publish.ts";
import { repos } from "./repos.ts";

export const cli: Tool = tool({
  name: "gitea-client",
  version: "1.0.0",
  summary: "Publish and follow projects on a Gitea server",
  commands: { auth: gitea.auth, repos, publish, download, issues },
});
