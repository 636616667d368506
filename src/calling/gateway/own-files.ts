// The files that a gateway itself depends on. No caller may read or change them, even where they are inside its roots.
import { join, resolve } from "node:path";
import { REACH } from "../../foundations/contract/reach.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { type Environment, loginsFolder, stagesFolder, stateRoot } from "../../foundations/disk/user-folders.ts";
import { absoluteState } from "./backend.ts";
import { destinationOf } from "./named-paths.ts";

/** These are real paths, though `files` also has the links by which the gateway names them. */
export interface OwnFiles {
  /** The audit log, the configuration, files that hold a token, and the tools' scripts and adapters. */
  files: readonly string[];
  /** Those of `files` that a tool needs in order to start, by its name. */
  sources: ReadonlyMap<string, readonly string[]>;
  /** Sobre's state, which a tool needs for its effects. */
  state: readonly string[];
}

export const NO_OWN_FILES: OwnFiles = { files: [], sources: new Map(), state: [] };

const IN_A_STATE_FOLDER = [
  "operations.db",
  "operations.db-wal",
  "operations.db-shm",
  "operations.db-journal",
  "vaults",
];

export const realPathOf = (...parts: string[]): string => destinationOf(resolve(...parts));

export function stateOf(env: Environment, roots: readonly string[]): string[] {
  const named = Object.values(absoluteState(env)).map((folder) => realPathOf(folder as string));
  // If the state folder is also served, only the state's own files in it are closed.
  const parts = named.flatMap((folder) =>
    roots.some((root) => isWithin(root, folder)) ? IN_A_STATE_FOLDER.map((name) => join(folder, name)) : folder,
  );
  const usual = [stateRoot(env), loginsFolder(env), stagesFolder(env)].map((folder) => realPathOf(folder));
  return [...new Set([...parts, ...usual])];
}

/** The variable that tells Sobre's file steps and its sandbox to keep away from these files. */
export const hiding = (files: readonly string[]): Environment =>
  files.length > 0 ? { [REACH.hidden]: JSON.stringify(files) } : {};

/** A server with no roots gives its caller the whole machine, and keeps back only its audit log. */
export function ownFilesOfOneTool(audit: string | undefined, roots: readonly string[] | undefined): OwnFiles {
  const served = roots?.map((root) => realPathOf(root));
  return {
    ...NO_OWN_FILES,
    files: audit ? [realPathOf(audit)] : [],
    state: served ? stateOf(process.env, served) : [],
  };
}
