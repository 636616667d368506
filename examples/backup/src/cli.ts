import { type Tool, tool } from "sobre";
import { create } from "./create.ts";
import { deleteSnapshots } from "./delete.ts";
import { init } from "./init.ts";
import { listSnapshots } from "./list.ts";
import { restore } from "./restore.ts";
import { verify } from "./verify.ts";

export const cli: Tool = tool({
  name: "backup",
  version: "1.0.0",
  summary: "Back up folders with restic",
  // What restic reads, and what its back ends do. A client or an MCP server passes on only these.
  env: ["RESTIC_*", "AWS_*", "AZURE_*", "B2_*", "GOOGLE_*", "OS_*", "ST_*", "RCLONE_*", "SSH_AUTH_SOCK"],
  commands: { init, create, list: listSnapshots, verify, restore, delete: deleteSnapshots },
});
