// Starts the tools that a configuration names.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import { REACH } from "../../foundations/contract/reach.ts";
import { excerpt } from "../client/results.ts";
import { type Backend, openBackend, type ToolSettings } from "../gateway/backend.ts";
import { marksPaths } from "../gateway/marks.ts";
import { describeCommandLine } from "../gateway/open-tool.ts";
import { hiding, type OwnFiles, stateOf } from "../gateway/own-files.ts";
import { shellOn } from "../gateway/shell.ts";
import { hiddenFromShell, rootsOf, servedFolders, tokenVariablesOf } from "./callers.ts";
import { folderAt, type Settings, type ToolEntry } from "./config.ts";
import { ownFilesOf, sourcesOf } from "./own-files.ts";

/** The first words of the gateway's own routes. */
const RESERVED = ["mcp", "jobs", "shell"];

/** `sobre` means this same installation, which a host's PATH may lack. */
function withOwnSobre(argv: readonly string[]): readonly string[] {
  if (argv[0] !== "sobre") return argv;
  try {
    const home = dirname(createRequire(import.meta.url).resolve("sobre/package.json"));
    return [process.execPath, join(home, "bin/sobre.js"), ...argv.slice(1)];
  } catch {
    return argv;
  }
}

export async function openTools(
  settings: Settings,
  log: (line: string) => void,
  { signal, configFile }: { signal?: AbortSignal | undefined; configFile?: string | undefined },
): Promise<{ backends: Backend[]; ownFiles: OwnFiles }> {
  const { tools, shell, callTimeout: timeoutMs } = settings;
  const hidden = shell ? hiddenFromShell(settings, shell.root) : [];
  const withheld = tokenVariablesOf(settings);
  const describe = ({ run, cwd = ".", env: variables }: ToolEntry): Promise<ToolSettings> =>
    describeCommandLine(withOwnSobre(run), {
      cwd: folderAt(settings.cwd, cwd),
      variables,
      withheld,
      timeoutMs,
      log,
      signal,
    });
  const [sobre, ...described] = await Promise.all([
    shell && describe({ run: ["sobre"], cwd: shell.root }),
    ...tools.map(describe),
  ]);

  const names = [...RESERVED, ...described.map(({ manifest }) => manifest.name)];
  const taken = names.find((name, index) => names.indexOf(name) !== index);
  if (taken !== undefined) {
    throw failure("INVALID_ARGUMENTS", "The name {name} is taken, so a tool with that name cannot be served.", {
      values: { name: excerpt(taken) },
    });
  }
  const unmarked = described.filter(({ manifest }) => !marksPaths(manifest));
  if (unmarked.length > 0) {
    const list = unmarked.map(({ manifest }) => excerpt(manifest.name)).join(", ");
    log(`warning: PATHS_NOT_MARKED: These tools mark no input as a path, so the roots do not confine them: ${list}`);
  }

  const served = servedFolders(settings);
  const ownFiles: OwnFiles = {
    files: ownFilesOf(settings, configFile, served),
    sources: new Map(
      described.map(({ manifest }, at) => [manifest.name, sourcesOf(tools[at] as ToolEntry, settings, served)]),
    ),
    state: stateOf(process.env, served),
  };
  function open(tool: ToolSettings): Backend {
    const roots = tool.manifest.env?.includes(REACH.roots) && { [REACH.roots]: JSON.stringify(rootsOf(settings)) };
    return openBackend({ ...tool, env: { ...tool.env, ...hiding(ownFiles.files), ...roots } });
  }
  return { backends: [...described.map(open), ...(sobre ? [shellOn(open(sobre), hidden)] : [])], ownFiles };
}
