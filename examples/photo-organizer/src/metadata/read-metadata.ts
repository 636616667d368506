import { closeSync, openSync } from "node:fs";
import { encodePath } from "sobre/files";
import type { MediaFile } from "../media-files.ts";
import { readImage } from "./image.ts";
import { type OpenFile, readBytes } from "./open-file.ts";
import { readQuickTime } from "./quicktime.ts";
import { type Metadata, summarise, type Tags } from "./tags.ts";

const QUICKTIME = /^.{4}(?:ftyp(?!he[iv]|mif1|msf1|avi[fs])|moov|mdat|wide|free|skip|pnot)/s;

async function readTags(file: OpenFile, { name, kind, owner }: MediaFile): Promise<Tags[]> {
  if (owner || /\.xmp$/i.test(name)) {
    const { readTakeoutJson, readXmpSidecar } = await import("./sidecars.ts");
    const bytes = readBytes(file, 0, file.size);
    return [owner ? readTakeoutJson(bytes) : await readXmpSidecar(bytes)];
  }
  // The rest goes by content, because exports often keep an extension that is no longer true.
  const head = readBytes(file, 0, 256);
  const signature = head.toString("latin1");
  if (QUICKTIME.test(signature)) return readQuickTime(file);
  if (signature.startsWith("FUJIFILMCCD-RAW")) return readImage(file, head.readUInt32BE(84));
  return kind === "video" ? (await import("./video.ts")).readVideo(file) : readImage(file);
}

/** A damaged file has no metadata. One that the system cannot read is an error, since it may well have some. */
export async function readMetadata(media: MediaFile): Promise<Metadata> {
  const descriptor = openSync(encodePath(media.path), "r");
  try {
    return summarise(await readTags({ descriptor, size: media.size }, media));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    return summarise([]);
  } finally {
    closeSync(descriptor);
  }
}
