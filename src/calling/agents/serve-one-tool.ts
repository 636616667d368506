import { once } from "node:events";
import { openBackend, type ToolSettings } from "../gateway/backend.ts";
import { hiding, realPathOf } from "../gateway/own-files.ts";
import type { ServerFlags } from "./mcp-settings.ts";
import type { Stdio } from "./mcp-stdio.ts";

/** Serves MCP on stdio until the host leaves and its effects have ended, or until the signal aborts. */
export async function serveOneTool(tool: ToolSettings, flags: ServerFlags, stdio: Stdio): Promise<void> {
  const hidden = hiding(flags.audit ? [realPathOf(flags.audit)] : []);
  const backend = openBackend({ ...tool, env: { ...tool.env, ...hidden } });
  // The first worker loads the tool while this process loads the gateway and the SDK.
  const [{ openOneTool }, { serveOnStdio }] = await Promise.all([import("./one-tool.ts"), import("./mcp-stdio.ts")]);
  const { gateway, toolbox } = openOneTool(backend, flags);
  const { version, summary } = tool.manifest;
  const server = serveOnStdio({ toolbox, version, summary, log: tool.log }, stdio);
  gateway.watchJobs();
  if (!stdio.signal.aborted) await Promise.race([server.left, once(stdio.signal, "abort")]);
  await gateway.close(stdio.signal);
  await server.close();
}
