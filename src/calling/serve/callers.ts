// What each caller may do and see, from the gateway's settings and its token's own.
import { realpathSync } from "node:fs";
import { isWithin } from "../../foundations/disk/paths.ts";
import type { CallerSettings } from "../gateway/desk.ts";
import { folderAt, type Settings, type TokenEntry } from "./config.ts";

const realFolder = ({ cwd }: Settings, path: string): string => realpathSync.native(folderAt(cwd, path));

export const rootsOf = (settings: Settings, own?: TokenEntry): string[] =>
  (own?.roots ?? settings.roots ?? ["."]).map((root) => realFolder(settings, root));

/** Every folder that some caller is given. */
export function servedFolders(settings: Settings): string[] {
  const roots = [undefined, ...Object.values(settings.tokens ?? {})].flatMap((own) => rootsOf(settings, own));
  return [...new Set(settings.shell ? [...roots, realFolder(settings, settings.shell.root)] : roots)];
}

export const tokenVariablesOf = ({ tokens = {} }: Settings): string[] => [
  "SOBRE_TOKEN",
  ...Object.values(tokens).map(({ env }) => env),
];

const holds = (roots: readonly string[], folder: string): boolean => roots.some((root) => isWithin(folder, root));

function isShellOutside(settings: Settings, own?: TokenEntry): boolean {
  if (!settings.shell || !own?.roots) return false;
  return !holds(rootsOf(settings, own), realFolder(settings, settings.shell.root));
}

/** A token's own `allow` and `roots` replace the gateway's. Whatever either of them forbids stays forbidden. */
export function callerOf(name: string, settings: Settings, own?: TokenEntry): CallerSettings {
  return {
    name,
    ownKeys: own !== undefined,
    allow: own?.allow ?? settings.allow,
    deny: [...(settings.deny ?? []), ...(own?.deny ?? []), ...(isShellOutside(settings, own) ? ["shell.run"] : [])],
    readOnly: settings.readOnly || own?.readOnly,
    roots: rootsOf(settings, own),
  };
}

/** Those of the working folder and the roots that are closed to some caller of the shell on `root`. */
export function hiddenFromShell(settings: Settings, root: string): string[] {
  const callers = [undefined, ...Object.values(settings.tokens ?? {})];
  const served = new Set([realFolder(settings, "."), ...callers.flatMap((own) => rootsOf(settings, own))]);
  const views = callers.filter((own) => !isShellOutside(settings, own)).map((own) => rootsOf(settings, own));
  const isOpen = (folder: string): boolean => views.every((roots) => holds(roots, folder));
  // A host may start the gateway in `/`, without which no program could run.
  return [...served].filter(
    (folder) => folder !== "/" && !isWithin(folder, realFolder(settings, root)) && !isOpen(folder),
  );
}
