import { join, resolve } from "node:path";
import { type Environment, stateRoot } from "../../foundations/disk/user-folders.ts";
import { stepFailure } from "../operations/failures.ts";
import type { Store } from "../operations/store.ts";
import type { Driver } from "./driver.ts";
import { SqlStore } from "./sql-store.ts";
import { SqliteDriver } from "./sqlite.ts";

const isUrl = (state: string): boolean => /^\s*[a-z][a-z0-9+:]+:\/\//i.test(state);

const namedFolder = ({ SOBRE_STATE: state }: Environment): string | undefined =>
  state && !isUrl(state) ? state : undefined;

/** The tool's state folder on this machine, which holds the vaults even when the store is elsewhere. */
export function stateFolder(toolName: string, env: Environment): string {
  const named = namedFolder(env);
  return named ? resolve(named) : join(stateRoot(env), encodeURIComponent(toolName));
}

/** How messages name that folder, without giving away the user's home. */
export function statePlace(toolName: string, env: Environment): string {
  return namedFolder(env) ?? `sobre/${toolName} in the user's state folder`;
}

export function vaultOf(folder: string, uid: string): string {
  return join(folder, "vaults", encodeURIComponent(uid));
}

/** Touches nothing until it is used. A warm process keeps its connection to a server for its next run. */
export async function openDriver(toolName: string, env: Environment, isWarm = false): Promise<Driver> {
  const state = env.SOBRE_STATE;
  if (!state || !isUrl(state)) return new SqliteDriver(stateFolder(toolName, env), statePlace(toolName, env));
  if (!/^\s*postgres(ql)?:\/\//i.test(state)) {
    throw stepFailure("STATE_UNSUPPORTED", "SOBRE_STATE must name a folder or a postgres:// URL.");
  }
  const { PostgresDriver } = await import("./postgres.ts");
  return new PostgresDriver(state.trim(), isWarm);
}

export async function openStore(toolName: string, env: Environment, isWarm = false): Promise<Store> {
  return new SqlStore(await openDriver(toolName, env, isWarm), toolName);
}
