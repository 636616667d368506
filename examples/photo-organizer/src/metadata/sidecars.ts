// Sidecars that are text. One that is damaged is told apart from one that has no date.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { readXmp } from "./image.ts";
import type { Tags } from "./tags.ts";

/** `photoTakenTime` is in UTC. `creationTime` is only when the photo was uploaded. */
export function readTakeoutJson(bytes: Buffer): Tags {
  try {
    const seconds = Number(JSON.parse(legacyHookDecode(bytes))?.photoTakenTime?.timestamp ?? 0);
    return { original: [new Date(seconds * 1000).toISOString()] };
  } catch {
    return { damage: "it is not valid Takeout JSON" };
  }
}

export async function readXmpSidecar(bytes: Buffer): Promise<Tags> {
  const xml = legacyHookDecode(bytes);
  if (!/<\/(?:rdf:RDF|x:xmpmeta|x:xapmeta)\s*>/.test(xml)) return { damage: "it is not a whole XMP document" };
  return readXmp(Buffer.from(xml));
}
