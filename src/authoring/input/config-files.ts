// Where a tool's config files are.
import { statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { configFolder } from "../../foundations/disk/user-folders.ts";
import type { Invocation } from "../declaration/model.ts";
import { expandHome } from "./paths.ts";
import { usageError } from "./usage.ts";

export interface ConfigFile {
  path: string;
  /** The file was found from the working folder. The user did not name it. */
  isFound: boolean;
}

function ownerOf(path: string): number | undefined {
  try {
    return statSync(path).uid;
  } catch {
    return undefined;
  }
}

function inParents(name: string): string | undefined {
  for (let folder = "."; resolve(folder) !== dirname(resolve(folder)); ) {
    folder = join(folder, "..");
    const path = join(folder, name);
    const owner = ownerOf(path);
    if (owner === undefined) continue;
    if (owner === 0 || owner === (process.geteuid?.() ?? owner)) return path;
    // Anyone can write to a folder such as /tmp, which is above the folders of all users.
    throw usageError(
      "{file} belongs to another user.",
      { file: path },
      "If you trust the file, name it with --config {file}.",
    );
  }
  return undefined;
}

function nearestFile({ tool, options, host }: Invocation, name: string): ConfigFile | undefined {
  if (options.config !== undefined) return { path: expandHome(options.config, "--config", host.env), isFound: false };
  if (ownerOf(name) !== undefined) return { path: name, isFound: !isAbsolute(name) };
  const path = tool.configSearch?.includes("parents") && !isAbsolute(name) ? inParents(name) : undefined;
  return path === undefined ? undefined : { path, isFound: true };
}

/** The files that exist, the strongest first. */
export function configFiles(call: Invocation): ConfigFile[] {
  const name = expandHome(call.tool.config as string, "config", call.host.env);
  const nearest = nearestFile(call, name);
  const found = nearest ? [nearest] : [];
  if (!call.tool.configSearch?.includes("user")) return found;
  const own = join(configFolder(call.host.env), call.tool.name, basename(name));
  if (ownerOf(own) === undefined) return found;
  const usersOwn = { path: own, isFound: false };
  return nearest && resolve(nearest.path) !== own ? [nearest, usersOwn] : [usersOwn];
}
