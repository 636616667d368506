// In a user namespace, Linux allows no overlay on a folder with a filesystem mounted inside it. Such a folder is shown
// through a stand-in: copies of its links and small files, and an empty place on which to mount each of the rest.
import fs, { constants, type Stats } from "node:fs";
import { copyFile } from "../disk/holes.ts";
import { entriesOf, mayAccess, modeOfStandIn } from "./rights.ts";

const LARGEST_COPY = 2 ** 20;
const MOST_COPIED = 32 * 2 ** 20;

export interface Shown {
  path: string;
  entry: Stats;
}

/** Newest first, since those are the likeliest to be needed. Pipes, sockets and devices are left out. */
export function shownIn(folder: string): Shown[] {
  const shown = entriesOf(folder).flatMap(({ name }) => {
    const path = `${folder}/${name}`;
    const entry = mayAccess(folder, constants.X_OK) && fs.lstatSync(path, { throwIfNoEntry: false });
    return entry && (entry.isFile() || entry.isDirectory() || entry.isSymbolicLink()) ? { path, entry } : [];
  });
  return shown.sort((a, b) => b.entry.mtimeMs - a.entry.mtimeMs);
}

/** Fills `standIn` for `folder`, and gives what must still be mounted there. Nothing that `isSkipped` is copied. */
export function makeStandIn(folder: string, standIn: string, isSkipped: (path: string) => boolean): Shown[] {
  let room = MOST_COPIED;
  /** Tells whether the stand-in is all that the command needs. */
  function make({ path, entry }: Shown): boolean {
    const place = standIn + path.slice(folder.length);
    if (entry.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(path, "buffer"), place);
      return true;
    }
    const fits = entry.isFile() && entry.size <= Math.min(LARGEST_COPY, room);
    const isCopied = fits && !isSkipped(path) && mayAccess(path, constants.R_OK);
    if (isCopied) {
      copyFile(path, place);
      room -= entry.size;
    } else if (entry.isFile()) fs.writeFileSync(place, "");
    else fs.mkdirSync(place);
    fs.chmodSync(place, modeOfStandIn(path, entry));
    fs.utimesSync(place, entry.atime, entry.mtime);
    return isCopied;
  }
  fs.mkdirSync(standIn);
  return shownIn(folder).filter((shown) => {
    try {
      return !make(shown);
    } catch (error) {
      // Temporary files come and go.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
      throw error;
    }
  });
}
