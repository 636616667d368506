// `TOOL --mcp` and `sobre mcp`: a gateway of one tool, with no queue.
import { resolve } from "node:path";
import { parseSize } from "../../foundations/contract/quantities.ts";
import { type Backend, openBackend, type ToolSettings } from "../gateway/backend.ts";
import { Gateway } from "../gateway/gateway.ts";
import { ownFilesOfOneTool } from "../gateway/own-files.ts";
import { demand } from "./demand.ts";
import { type HostConfig, type HostName, hostConfig } from "./hosts.ts";
import { type ServerFlags, timeIn, wordsOf } from "./mcp-settings.ts";
import { Toolbox } from "./toolbox.ts";

export function openOneTool(backend: Backend, flags: ServerFlags): { gateway: Gateway; toolbox: Toolbox } {
  const { allow, deny, readOnly, root: roots, audit, structured, discovery, keepPaths } = flags;
  const isDiscovery = discovery === undefined || discovery === "direct" || discovery === "search";
  demand(isDiscovery, "--discovery", "direct or search");
  const maxBytes = flags.maxBytes === undefined ? undefined : (parseSize(flags.maxBytes) ?? 0);
  const ownFiles = ownFilesOfOneTool(audit, roots);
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
  openOneTool(openBackend({ ...tool, worker: undefined }), { ...flags, audit: undefined });
  const paths = { root: flags.root?.map((root) => resolve(root)), audit: flags.audit && resolve(flags.audit) };
  return hostConfig(host, tool.manifest.name, [tool.manifest], argsWith(wordsOf({ ...flags, ...paths })));
}
