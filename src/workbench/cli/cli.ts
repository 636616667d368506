import packageJson from "../../../package.json" with { type: "json" };
import { type Tool, tool } from "../../index.ts";

export const cli: Tool = tool({
  name: "sobre",
  version: packageJson.version,
  summary: "Build, call and check command-line tools that keep the Sobre contract",
  commands: {
    lock: () => import("./commands/lock.ts"),
    diff: () => import("./commands/diff.ts"),
    types: () => import("./commands/types.ts"),
    run: () => import("./commands/run.ts"),
    check: () => import("./commands/check.ts"),
    mcp: () => import("./commands/mcp.ts"),
    serve: () => import("./commands/serve.ts"),
    approvals: () => import("./commands/approvals.ts"),
    skill: () => import("./commands/skill.ts"),
    docs: () => import("./commands/docs.ts"),
    build: () => import("./commands/build.ts"),
    init: () => import("./commands/init.ts"),
    exec: () => import("../../foreign/exec/command.ts"),
    wrap: () => import("../../foreign/wrap/command.ts"),
  },
});
