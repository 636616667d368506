// A read-only mount still lets a command open a named pipe on it, and so talk to a program outside. Seen through an
// overlay, the same pipe is a new one that nobody else has open. So the machine's folders are shown through overlays.
import { constants, statSync } from "node:fs";
import { join } from "node:path";
import { filesystemOf, holdsMounts, type MountTable } from "./mount-table.ts";
import { entriesOf, mayAccess } from "./rights.ts";

export interface Screening {
  table: MountTable;
  overlays: boolean;
}

/** The filesystems that can hold a named pipe, and that an overlay can be put on. */
const SCREENED = /^(?:ext[234]|xfs|btrfs|f2fs|zfs|bcachefs|jfs|tmpfs|ramfs|overlay|ecryptfs|nfs4?|9p|virtiofs)$/;
/** Without overlays, the pipes on which services take orders are looked for here, and in each folder directly under it. */
const SERVICES = /^\/(?:run(?:\/[^/]+)?)?$/;

export const takesOverlay = (folder: string, table: MountTable): boolean => SCREENED.test(filesystemOf(folder, table));

function readOnlyOverlay(folder: string): string[] {
  // The overlay's top folder is a new one, which would otherwise have the usual mode.
  const mode = (statSync(folder).mode & 0o7777).toString(8);
  return ["--overlay-src", folder, "--tmp-overlay", folder, "--chmod", mode, folder, "--remount-ro", folder];
}

function screens(folder: string, screening: Screening, skipped: readonly string[]): string[] {
  const { table, overlays } = screening;
  const hasMounts = holdsMounts(folder, table);
  if (skipped.includes(folder) || !(hasMounts || takesOverlay(folder, table))) return [];
  if (!overlays && !SERVICES.test(folder)) return [];
  if (overlays && !hasMounts) {
    return mayAccess(folder, constants.X_OK) ? readOnlyOverlay(folder) : [];
  }
  // No overlay can go here, so each pipe is covered with something that cannot be opened.
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isFIFO()) return ["--ro-bind", "/dev/null", path];
    return entry.isDirectory() ? screens(path, screening, skipped) : [];
  });
}

/** Shows a folder read-only, with its pipes cut off. Other mounts will cover the folders in `skipped`. */
export function readOnlyMounts(folder: string, screening: Screening, skipped: readonly string[] = []): string[] {
  return ["--ro-bind", folder, folder, ...screens(folder, screening, skipped)];
}
