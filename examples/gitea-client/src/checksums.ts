import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { HttpClient } from "sobre/http";
import { ASSET, type Names } from "./gitea.ts";

async function sha256Of(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** Gives nothing for a file that cannot be read. */
export const checksumOfFile = (file: string): Promise<string | undefined> =>
  sha256Of(createReadStream(file)).catch(() => undefined);

export const checksumOfAsset = (api: HttpClient, params: Names): Promise<string> =>
  sha256Of(api.download(ASSET, { params }));
