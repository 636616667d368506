import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve, sep } from "node:path";

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of the file that a shell would start for this name, given the value of PATH. */
export function findProgram(name: string, searchPath: string, cwd = ""): string | undefined {
  const folders = name.includes("/") || name.includes(sep) ? [""] : searchPath.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram);
}
