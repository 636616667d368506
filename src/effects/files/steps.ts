import type { PathFields } from "../../foundations/disk/paths.ts";

/** Tells one state of a file from another without reading it. */
export interface Stamp {
  size: number;
  mtimeMs: number;
}

export interface Attributes {
  mode?: number;
  mtimeMs?: number;
  atimeMs?: number;
}

export type Content = { text: string } | { base64: string };

/** `newFolders` counts the folders above the destination that the step makes; `oldFolders`, those that it removes. */
export type MoveStep = PathFields<"from" | "to"> &
  Stamp & { kind: "move"; newFolders: number; oldFolders?: number; fromVault?: true };

export type WriteStep = PathFields<"path"> &
  Attributes & { kind: "write"; content: Content; newFolders: number; replaces?: Attributes & { content: Content } };

/** Moves the file to the operation's vault. */
export type DeleteStep = PathFields<"path"> & Stamp & { kind: "delete" };

/** Deletes for good a file whose bytes are also at `twin`; `restore` copies them back. */
export type TwinStep = PathFields<"path" | "twin"> &
  Stamp & { kind: "deduplicate" | "restore"; mode: number; twinMtimeMs: number };

/** The reverse of a write that made a new file. */
export type EraseStep = PathFields<"path"> & { kind: "erase"; content: Content; oldFolders: number };

export type FileStep = MoveStep | WriteStep | DeleteStep | TwinStep | EraseStep;

/** A moved file's time as its new filesystem keeps it, and where a deleted file is kept. */
export type FileOutcome = { mtimeMs: number; kept?: string } | undefined;
