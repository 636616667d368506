// `TOOL --mcp` and `sobre mcp`: a gateway of one tool, on stdio, with no queue.
import { once } from "node:events";
import { resolve } from "node:path";
import { parseSize } from "../../foundations/contract/quantities.ts";
import { type Backend, openBackend, type ToolSettings } from "../gateway/backend.ts";
import { Gateway } from "../gateway/gateway.ts";
import { hiding, ownFilesOfOneTool, realPathOf } from "../gateway/own-files.ts";
import { demand } from "./arguments.ts";
import { type HostConfig, type HostName, hostConfig } from "./hosts.ts";
import { type ServerFlags, timeIn, wordsOf } from "./mcp-settings.ts";
import type { Stdio } from "./mcp-stdio.ts";
import { Toolbox } from "./toolbox.ts";

function open(backend: Backend, flags: ServerFlags): { gateway: Gateway; toolbox: Toolbox } {
  const { allow, deny, readOnly, root: roots, audit, structured, discovery, keepPaths } = flags;
  const isDiscovery = discovery === undefined || discovery === "direct" || discovery === "search";
  demand(isDiscovery, "--discovery", "direct or search");
  const maxBytes = flags.maxBytes === undefined ? undefined : (parseSize(flags.maxBytes) ?? 0);
  const ownFiles = ownFilesOfOneTool(backend.folder, audit, roots);
  const gateway = new Gateway([backend], { audit, ownFiles, patienceMs: timeIn("--patience", flags.patience) });
  const desk = gateway.openDesk({ name: "stdio", allow, deny, readOnly, roots });
  return { gateway, toolbox: new Toolbox(backend.manifest.name, desk, { structured, discovery, maxBytes, keepPaths }) };
}

/** The configuration with which a host starts this same server, from a folder of its own. */
export function configOfOneTool(
  host: HostName,
  tool: ToolSettings,
  flags: ServerFlags,
  argsWith: (words: string[]) => string[],
): HostConfig {
  open(openBackend({ ...tool, worker: undefined }), { ...flags, audit: undefined });
  const paths = { root: flags.root?.map((root) => resolve(root)), audit: flags.audit && resolve(flags.audit) };
  return hostConfig(host, tool.manifest.name, [tool.manifest], argsWith(wordsOf({ ...flags, ...paths })));
}

/** Serves until the host leaves and its effects have ended, or until the signal aborts. */
export async function serveOneTool(tool: ToolSettings, flags: ServerFlags, stdio: Stdio): Promise<void> {
  // The first worker loads the tool while this process loads the SDK.
  const hidden = hiding(flags.audit ? [realPathOf(flags.audit)] : []);
  const backend = openBackend({ ...tool, env: { ...tool.env, ...hidden } });
  const { gateway, toolbox } = open(backend, flags);
  const { serveOnStdio } = await import("./mcp-stdio.ts");
  const { version, summary } = tool.manifest;
  const server = serveOnStdio({ toolbox, version, summary, log: tool.log }, stdio);
  gateway.watchJobs();
  if (!stdio.signal.aborted) await Promise.race([server.left, once(stdio.signal, "abort")]);
  await gateway.close(stdio.signal);
  await server.close();
}
