import { closeSync, openSync } from "node:fs";
import { encodePath } from "sobre/files";
import type { MediaFile } from "../media-files.ts";
import { takenAt } from "../takeout.ts";
import { readImage, readXmp } from "./image.ts";
import { type OpenFile, readBytes } from "./open-file.ts";
import { readQuickTime } from "./quicktime.ts";
import { type Metadata, summarise, type Tags } from "./tags.ts";

const QUICKTIME = /^.{4}(?:ftyp(?!he[iv]|mif1|msf1|avi[fs])|moov|mdat|wide|free|skip|pnot)/s;

/** Goes by content, because exports often keep an extension that is no longer true. */
async function readTags(file: OpenFile, kind: MediaFile["kind"]): Promise<Tags[]> {
  const head = readBytes(file, 0, 256);
  const signature = head.toString("latin1");
  if (QUICKTIME.test(signature)) return readQuickTime(file);
  if (signature.startsWith("FUJIFILMCCD-RAW")) return readImage(file, head.readUInt32BE(84));
  if (/<x:xmpmeta|<rdf:RDF|<\?xpacket/.test(signature) && kind === "sidecar") {
    return [await readXmp(readBytes(file, 0, file.size))];
  }
  return kind === "video" ? (await import("./video.ts")).readVideo(file) : readImage(file);
}

/** A damaged file has no metadata. One that the system cannot read is an error, since it may well have some. */
export async function readMetadata({ path, size, kind, owner }: MediaFile): Promise<Metadata> {
  const descriptor = openSync(encodePath(path), "r");
  try {
    const file = { descriptor, size };
    if (!owner) return summarise(await readTags(file, kind));
    return summarise([{ original: [takenAt(new TextDecoder().decode(readBytes(file, 0, size)))] }]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    return summarise([]);
  } finally {
    closeSync(descriptor);
  }
}
