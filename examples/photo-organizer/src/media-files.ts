import { type Dirent, lstatSync, readdirSync, statSync } from "node:fs";
import { decodePath, encodePath } from "sobre/files";
import type { Ledger } from "./ledger.ts";
import { ownersAmong } from "./takeout.ts";

// In the order in which their dates are trusted.
const EXTENSIONS = {
  image: "jpg jpeg jpe heic heif hif avif png webp tif tiff gif bmp jxl mpo",
  raw: "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f",
  video: "3g2 3gp avi m2ts m4v mkv mov mp mp4 mpeg mpg mts qt webm wmv",
  sidecar: "xmp aae thm pp3 dop lrv lrf srt",
};
export type Kind = keyof typeof EXTENSIONS;
export const KINDS = Object.keys(EXTENSIONS) as Kind[];
const KIND_OF = new Map(KINDS.flatMap((kind) => EXTENSIONS[kind].split(" ").map((ending) => [ending, kind] as const)));

// Another program's store, which taking photos out of would damage.
const PRIVATE = /^\.|^@eaDir$|^\$RECYCLE\.BIN$|\.(?:photos?library|aplibrary|lrdata|lrlibrary|cocatalog)$/i;

export interface Name {
  name: string;
  /** `IMG_1` of `IMG_1.CR2.xmp` */
  stem: string;
  /** `.CR2.xmp` */
  ending: string;
  kind: Kind | undefined;
  /** The name of the photo that a Takeout sidecar describes. Its `stem` and `ending` are then made from that name. */
  owner?: string;
}

export interface MediaFile extends Name {
  kind: Kind;
  folder: string;
  path: string;
  size: number;
}

function parseName(name: string): Name {
  const dot = name.lastIndexOf(".");
  const kind = dot > 0 ? KIND_OF.get(name.slice(dot + 1).toLowerCase()) : undefined;
  if (!kind) return { name, stem: name, ending: "", kind };
  const stem = kind === "sidecar" ? parseName(name.slice(0, dot)).stem : name.slice(0, dot);
  return { name, stem, ending: name.slice(stem.length), kind };
}

/** A file keeps its name unless it needs a suffix. */
export const nameWith = ({ name, stem, ending }: Name, suffix: string): string =>
  suffix ? stem + suffix + ending : name;

/** Unlike `path.join`, this keeps the folder as the caller spelled it. */
export const within = (folder: string, name: string): string => folder + (folder.endsWith("/") ? "" : "/") + name;

/** The same for every spelling of one folder, and undefined if there is no folder to be seen there. */
export function folderId(path: string): string | undefined {
  try {
    const entry = statSync(encodePath(path), { bigint: true, throwIfNoEntry: false });
    return entry?.isDirectory() ? `${entry.dev}:${entry.ino}` : undefined;
  } catch {
    return undefined;
  }
}

/** In byte order, so that neither the filesystem nor the locale decides which file gets a suffix. */
export function entriesOf(folder: string): (Name & { entry: Dirent<Buffer> })[] {
  const entries = readdirSync(encodePath(folder), { encoding: "buffer", withFileTypes: true })
    .sort((a, b) => Buffer.compare(a.name, b.name))
    .map((entry) => ({ ...parseName(decodePath(entry.name)), entry }));
  const jsons = entries.filter(({ name, entry }) => /\.json$/i.test(name) && entry.isFile());
  if (jsons.length === 0) return entries;
  const ownerOf = ownersAmong(entries.filter(({ kind, entry }) => kind && kind !== "sidecar" && entry.isFile()));
  for (const json of jsons) {
    const owner = ownerOf(json.name);
    if (!owner) continue;
    const ending = json.name.startsWith(`${owner.name}.`) ? json.name.slice(owner.stem.length) : `${owner.ending}.json`;
    Object.assign(json, { kind: "sidecar", owner: owner.name, stem: owner.stem, ending });
  }
  return entries;
}

/** Lists the photos, videos and sidecars under `root` but not under `except` or a state folder. All else goes into the ledger. */
export function listMedia(root: string, except: string, stateFolders: readonly string[], ledger?: Ledger): MediaFile[] {
  const exceptId = folderId(except);
  // A tool's state holds the files that it deleted, which must neither move nor count as copies.
  const stateIds = new Set(stateFolders.map(folderId));
  const files: MediaFile[] = [];

  function visit(folder: string, inPrivate: boolean): void {
    for (const { entry, kind, ...parts } of entriesOf(folder)) {
      const path = within(folder, parts.name);
      const isPrivate = inPrivate || PRIVATE.test(parts.name);
      try {
        if (entry.isDirectory()) {
          const id = folderId(path);
          if (!id || (id !== exceptId && !stateIds.has(id))) visit(path, isPrivate);
        } else if (isPrivate) ledger?.skip(path, "private");
        else if (!entry.isFile()) ledger?.skip(path, "not-a-file");
        else if (!kind) ledger?.skip(path, "not-media");
        else files.push({ ...parts, kind, folder, path, size: lstatSync(encodePath(path)).size });
      } catch (error) {
        if (isPrivate) ledger?.skip(path, "private");
        else ledger?.fail([path], error);
      }
    }
  }

  visit(root, false);
  return files;
}
