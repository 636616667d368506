// What is mounted where on this machine.
import { readFileSync } from "node:fs";
import { isWithin } from "../disk/paths.ts";

/** The type of the filesystem at each mount point. */
export type MountTable = ReadonlyMap<string, string>;

const unescaped = (field: string): string =>
  field.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));

export function readMountTable(): MountTable {
  const table = new Map<string, string>();
  for (const line of readFileSync("/proc/self/mounts", "utf8").split("\n")) {
    const [, point, type] = line.split(" ");
    if (point && type) table.set(unescaped(point), type);
  }
  return table;
}

/** An overlay shows nothing of what is mounted inside its folder. */
export const holdsMounts = (folder: string, table: MountTable): boolean =>
  [...table.keys()].some((point) => point !== folder && isWithin(point, folder));

export function filesystemOf(path: string, table: MountTable): string {
  const above = [...table.keys()].filter((point) => isWithin(path, point));
  const nearest = above.reduce((longest, point) => (point.length > longest.length ? point : longest), "/");
  return table.get(nearest) ?? "";
}
