// How a gateway tells a tool which files its caller may reach. Each variable holds a JSON array of real paths.
import type { Environment } from "../disk/user-folders.ts";
import { failure } from "./failure.ts";

export const REACH = { hidden: "SOBRE_HIDDEN", roots: "SOBRE_ROOTS" } as const;

function pathsIn(env: Environment, name: string): string[] | undefined {
  if (!env[name]) return undefined;
  try {
    const paths = JSON.parse(env[name]);
    if (paths.every((path: unknown) => typeof path === "string")) return paths;
  } catch {
    // It is refused below, like any other value that is not a list.
  }
  throw failure("INVALID_ARGUMENTS", "{name} must be a JSON array of paths.", { values: { name } });
}

/** The files and folders that must be neither read nor changed. */
export const hiddenByCaller = (env: Environment): string[] => pathsIn(env, REACH.hidden) ?? [];

/** The folders to keep inside, if the caller is held to any. */
export const rootsOfCaller = (env: Environment): string[] | undefined => pathsIn(env, REACH.roots);
