// A content command's bytes, which are no use to a model as base64.
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";

/** The types that models can see or hear, and the most that their services take. */
const UNDERSTOOD = /^(?:image\/(?:png|jpeg|gif|webp)|audio\/(?:wav|mpeg)|application\/pdf)$/;
const LONGEST_MEDIA = 5_000_000;

export interface Media {
  mediaType: string;
  base64: string;
}

export function withoutBytes(
  whole: Envelope,
  command: CommandManifest | undefined,
): { envelope: Envelope; media?: Media } {
  if (!command?.content || !isObject(whole.data) || typeof whole.data.base64 !== "string") return { envelope: whole };
  const { base64, ...data } = whole.data;
  const mediaType = String(data.mediaType);
  const warnings = ["BYTES_LEFT_OUT: The result is not text, so this gives only its type and size.", ...whole.warnings];
  const envelope = { ...whole, data, warnings };
  return UNDERSTOOD.test(mediaType) && base64.length <= LONGEST_MEDIA
    ? { envelope, media: { mediaType, base64 } }
    : { envelope };
}
