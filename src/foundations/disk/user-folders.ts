// Where the user's own folders are, and where Sobre keeps things in them. The sandbox hides the same places
// that the rest of Sobre writes to, so both must ask here.
import { isAbsolute, join } from "node:path";

export type Environment = Readonly<Record<string, string | undefined>>;

const onWindows = process.platform === "win32";

export function homeFolder(env: Environment): string {
  return (onWindows ? env.USERPROFILE : env.HOME) || process.getBuiltinModule("node:os").homedir();
}

/** Spells out a leading `~` or `~/`. Any other path is returned as it is. */
export function withHome(path: string, env: Environment): string {
  const startsAtHome = path === "~" || path.startsWith("~/") || (onWindows && path.startsWith("~\\"));
  if (!startsAtHome) return path;
  const homeWithoutSlash = homeFolder(env).replace(/(?<=.)\/$/, "");
  return homeWithoutSlash + path.slice(1);
}

/** The XDG specification says to ignore a variable that holds a relative path. */
const ifAbsolute = (path: string | undefined): string | undefined => (path && isAbsolute(path) ? path : undefined);

export function configFolder(env: Environment): string {
  const named = ifAbsolute(env.XDG_CONFIG_HOME) ?? (onWindows ? ifAbsolute(env.APPDATA) : undefined);
  return named ?? join(homeFolder(env), ".config");
}

export function cacheFolder(env: Environment): string {
  return ifAbsolute(env.XDG_CACHE_HOME) ?? join(homeFolder(env), ".cache");
}

function usualStateFolder(env: Environment): string {
  if (onWindows) return env.LOCALAPPDATA || join(homeFolder(env), "AppData", "Local");
  return join(homeFolder(env), process.platform === "darwin" ? "Library/Application Support" : ".local/state");
}

/** Holds the state folder of each tool, unless `SOBRE_STATE` names another place. */
export function stateRoot(env: Environment): string {
  return join(ifAbsolute(env.XDG_STATE_HOME) ?? usualStateFolder(env), "sobre");
}

/** Holds what `auth login` stores. */
export const loginsFolder = (env: Environment): string => join(configFolder(env), "sobre", "credentials");

/** Holds the files that a dry run staged, until they are applied or expire. */
export const stagesFolder = (env: Environment): string => join(cacheFolder(env), "sobre", "stages");
