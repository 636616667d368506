// An operation's header with no secret in it.
import { createHash } from "node:crypto";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import type { PageCodec, Secrets } from "./pages.ts";
import type { Header } from "./store.ts";

/** Begins a resource that is kept only as its digest, because its name holds a secret. */
const UNNAMED = "[redacted] ";

/** What a resource is locked by. A name can be longer than PostgreSQL lets a key be. */
export function resourceDigest(resource: string): string {
  if (resource.startsWith(UNNAMED)) return resource.slice(UNNAMED.length);
  return createHash("sha256").update(resource).digest("base64url");
}

export function concealHeader(header: Header, codec: PageCodec, { redact }: Secrets): Header {
  const values = Object.entries(header.input).map(([name, value]) => {
    const tagged = mapStrings(value, codec.tagSecrets);
    return { name, tagged, kept: mapStrings(tagged, redact) };
  });
  return {
    ...header,
    input: Object.fromEntries(values.map(({ name, kept }) => [name, kept])),
    redacted: values
      .filter(({ tagged, kept }) => JSON.stringify(tagged) !== JSON.stringify(kept))
      .map(({ name }) => name),
    resources: header.resources.map((name) => (redact(name) === name ? name : UNNAMED + resourceDigest(name))),
  };
}
