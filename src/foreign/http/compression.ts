import { pipeline, type Readable } from "node:stream";
import type { WireAnswer } from "../../foundations/network/send.ts";
import { Fault } from "./errors.ts";

export const ACCEPTED_ENCODINGS = "gzip, br";

/** Some servers put other words in the header, such as `identity` or `UTF-8`. Those leave the bytes as they are. */
const COMPRESSIONS = /\b(?:gzip|deflate|br|zstd|compress)\b/g;
const WITHOUT_BODY = [204, 205, 304];

/** The content of an answer. Reading it fails if the compressed bytes are damaged or end too soon. */
export function decompressed(method: string, { statusCode, headers, body }: WireAnswer): Readable {
  const isEmpty = method === "HEAD" || WITHOUT_BODY.includes(statusCode) || headers["content-length"] === "0";
  const encoding = `${headers["content-encoding"]}`.toLowerCase().match(COMPRESSIONS)?.join(", ");
  if (isEmpty || !encoding) return body;

  const zlib = process.getBuiltinModule("node:zlib");
  // The pipeline passes an error on to its last stream, which is where the reader meets it.
  if (encoding === "gzip" || encoding === "deflate") return pipeline(body, zlib.createUnzip(), () => {});
  if (encoding === "br") return pipeline(body, zlib.createBrotliDecompress(), () => {});
  throw new Fault("HTTP_BAD_RESPONSE", "The answer to {request} is compressed with {encoding}, which cannot be read.", {
    values: { encoding },
    acted: true,
  });
}
