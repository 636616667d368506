import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { decodePath, encodePath } from "sobre/files";

/** Exact even for names that are not UTF-8, and in a fixed order. */
export const namesIn = (folder: string): string[] => readdirSync(encodePath(folder), "buffer").map(decodePath).sort();

/** The device of a folder that can be written to, or of the one above it if it is yet to be made. */
export function writableDevice(folder: string): number | undefined {
  if (!existsSync(folder) && dirname(folder) !== folder) return writableDevice(dirname(folder));
  try {
    accessSync(`${folder}/`, constants.W_OK | constants.X_OK);
    return statSync(folder).dev;
  } catch {
    return undefined;
  }
}

/** With every link resolved, as far as the path exists. */
export const realPathOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(resolve(path))), basename(resolve(path)));

/** For two absolute paths. A folder is within itself. */
export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(folder.replace(/\/?$/, "/"));

/** The folder of a repository, unless it is remote. */
export const folderOf = (repo: string): string | undefined =>
  /^(?!local:)\w{2,}:/.test(repo) ? undefined : repo.replace(/^local:/, "");
