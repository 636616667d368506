// To take a write, an overlay copies up each folder above it. An ordinary user's overlay cannot do that to a folder of
// another owner or group, unless that is its top. So a folder that they may write below one needs an overlay of its own.
import { constants, lstatSync } from "node:fs";
import { dirname } from "node:path";
import { foldersAbove, isWithin } from "../disk/paths.ts";
import { entriesOf, mayAccess } from "./rights.ts";

/** Every command pays for the search, so it is bounded. The user's own folders seldom hold another's. */
const MOST_OTHERS = 2000;
const MOST_OWN = 200;

interface Visit {
  folder: string;
  /** It, or a folder between it and the overlay's top, cannot be copied up. */
  isCutOff: boolean;
}

function isOwn(folder: string): boolean {
  try {
    const { uid, gid } = lstatSync(folder);
    return uid === process.getuid?.() && gid === process.getgid?.();
  } catch {
    return true;
  }
}

/** A folder may be entered though it cannot be listed, as /tmp/user is on some systems. */
function foldersIn(folder: string, wanted: readonly string[]): Set<string> {
  const listed = entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? `${folder}/${entry.name}` : []));
  const known = wanted.flatMap((path) => [path, ...foldersAbove(path)]).filter((path) => dirname(path) === folder);
  return new Set([...known, ...listed]);
}

/**
 * The folders under `top` that need their own overlay, each before those inside it. The search goes level by level, and
 * always reaches the real folders in `wanted`.
 */
export function enclavesIn(top: string, isSkipped: (path: string) => boolean, wanted: readonly string[]): string[] {
  if (process.getuid?.() === 0) return [];
  const enclaves: string[] = [];
  const left = { own: MOST_OWN, others: MOST_OTHERS };
  const visits: Visit[] = [{ folder: top, isCutOff: false }];
  // The loop also reaches what it adds to the list.
  for (const visit of visits) {
    for (const folder of foldersIn(visit.folder, wanted)) {
      if (isSkipped(folder)) continue;
      const isCutOff = visit.isCutOff || !isOwn(folder);
      if (isCutOff && !mayAccess(folder, constants.X_OK)) continue;
      const isWanted = wanted.some((path) => isWithin(path, folder));
      // Bubblewrap cannot mount below a folder that cannot be listed, so the overlay goes on that folder.
      const isEnclave =
        isCutOff && (mayAccess(folder, constants.W_OK) || (isWanted && !mayAccess(folder, constants.R_OK)));
      if (isEnclave) enclaves.push(folder);
      const isAffordable = left[isCutOff && !isEnclave ? "others" : "own"]-- > 0;
      if (isAffordable || isWanted) {
        visits.push({ folder, isCutOff: isCutOff && !isEnclave });
      }
    }
  }
  return enclaves;
}
