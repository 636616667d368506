import type { BigIntStats } from "node:fs";
import type { Additions } from "./confinement.ts";

/** One way to catch a command's writes to a root. Paths are relative to the root. */
export interface Staging {
  method: "overlay" | "copy";
  /** The folder that receives the writes. */
  tree: string;
  additions: Additions;
  /** Whether an entry of `tree` is known to be as the root had it. */
  isUntouched(path: string, entry: BigIntStats): boolean;
  /** Whether the root is known to have had this path when the command started. */
  had(path: string): boolean;
  /** The root's own folder at this path as it was when the command started, if that is known. */
  folderAt(path: string): BigIntStats | undefined;
  /** Whether an entry of `tree` is the user's copy of what belongs to another. */
  isOthers(entry: BigIntStats): boolean;
  /** What is gone from these folders, each given with the names that it has in `tree`. Parents come first. */
  removedFrom(folders: ReadonlyMap<string, ReadonlySet<string>>): string[];
}

/** The number of an inode is used again once its file is gone. */
export const identityOf = ({ ino, birthtimeNs }: BigIntStats): string => `${ino} ${birthtimeNs} `;

export const inside = (folder: string, name: string): string => (folder === "" ? name : `${folder}/${name}`);
