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

/** `stashed` is the digest of bytes that are in the vault, and their name there. */
export type Content = { text: string } | { base64: string } | { stashed: string; size: number };

/** `newFolders` counts the folders that the step makes above `to`, and `oldFolders` those it removes above `from`. */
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

/** A file, link or whole folder, and the name that it has while it is out of the tree. */
export type Piece = PathFields<"path"> & {
  slot: string;
  /** Absent from a piece that the step itself makes. */
  stamp?: string;
  /** The mode of a folder that cannot be written. */
  readOnlyMode?: number;
};

/** How a step makes a new piece. `stashed` names a file in the vault. */
export type Recipe = { mode?: number } & (
  | { folder: true }
  | { stashed: string }
  | PathFields<"target">
  | (PathFields<"original"> & { stamp: string })
);

export interface Settings {
  mode?: number;
  uid?: number;
  gid?: number;
  mtimeMs?: number;
}

export type Adjustment = PathFields<"path"> & { from: Settings; to: Settings };

/** Pieces are taken out of the tree, pieces are put in, and then what stays is adjusted. Every path is real. */
export type Rearrangement = PathFields<"base"> & {
  /** A folder that holds the pieces to put, by slot. Without it, one piece may be made from `recipe`. */
  source?: string;
  recipe?: Recipe;
  takes: Piece[];
  /** A piece with the slot of one that is taken is that one, renamed. */
  puts: Piece[];
  /** Parents come before what they hold. */
  adjustments: Adjustment[];
  /** How many folders, from `base` up, the step makes or removes. */
  newFolders: number;
  oldFolders?: number;
  /** It undoes a merge, whose changes do not depend on each other. */
  divisible?: boolean;
};

/** Happens whole or not at all, and keeps in the vault whatever it displaces. */
export type TreeStep = PathFields<"path"> & {
  kind: "write" | "copy" | "rename" | "swap" | "delete" | "folder" | "link" | "mode" | "merge" | "revert";
  tree: Rearrangement;
};

export type FileStep = MoveStep | WriteStep | DeleteStep | TwinStep | EraseStep | TreeStep;

export type FileOutcome =
  | {
      /** A moved file's time on its new filesystem. */
      mtimeMs?: number;
      /** Where the vault keeps what the step displaced. */
      kept?: string;
      /** The stamp of the piece that the step made. */
      made?: string;
    }
  | undefined;
