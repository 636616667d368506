// Journal entries to stored text and back, with no secret in the text.
import { scryptSync } from "node:crypto";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { stepFailure } from "./failures.ts";
import { addUp, type Entry, type Ledger } from "./ledger.ts";
import type { Operation, Store } from "./store.ts";

export interface Secrets {
  /** Those that a later run is given again. */
  values: readonly string[];
  /** Removes the rest, for good. */
  redact(text: string): string;
}

// A private-use character brackets the tag, which is spelled in such characters too so that no secret can match it.
const MARK = "\uf8f0";
const MARKED = /\uf8f0[\ue000-\ue0ff]{8}\uf8f0/g;

const mapEntries = (entries: readonly Entry[], change: (text: string) => string): Entry[] =>
  entries.map(([kind, ...rest]) => [kind, ...mapStrings(rest, change)] as unknown as Entry);

/**
 * A secret is swapped for a tag and back instead of being redacted, because a short password can also be part of a
 * file name that a resumed step needs exactly.
 */
export class PageCodec {
  readonly #secrets: Secrets | undefined;
  readonly #salt: string;
  readonly #tags = new Map<string, string>();

  /** Without `secrets`, it reads for display. */
  constructor(salt: string, secrets?: Secrets) {
    this.#salt = salt;
    this.#secrets = secrets;
  }

  encode(entries: readonly Entry[]): string {
    const text = JSON.stringify(entries);
    if (!this.#secrets) return text;
    const { values, redact } = this.#secrets;
    // A secret with a quote or a backslash is spelled differently inside JSON.
    if (!text.includes("\\") && redact(text) === text && !values.some((secret) => text.includes(secret))) return text;
    const hide = (part: string): string => {
      const tagged = this.tagSecrets(part);
      const redacted = redact(tagged);
      if (redacted !== tagged && entries[0]?.[0] === "groups") {
        throw failure("INTERNAL", "A planned step holds a secret that could not be given back to it on resuming.", {
          hint: "Obtain the secret in apply, or take it from ctx.secrets.",
        });
      }
      return redacted;
    };
    return JSON.stringify(mapEntries(entries, hide));
  }

  decode(page: string): Entry[] {
    const entries: Entry[] = JSON.parse(page);
    if (!page.includes(MARK)) return entries;
    return mapEntries(entries, this.untagSecrets);
  }

  readonly tagSecrets = (text: string): string =>
    (this.#secrets?.values ?? [])
      .toSorted((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, () => this.#tag(secret)), text);

  readonly untagSecrets = (text: string): string => text.replace(MARKED, (tag) => this.#secretOf(tag));

  #secretOf(tag: string): string {
    if (!this.#secrets) return "[redacted]";
    const secret = this.#secrets.values.find((value) => this.#tag(value) === tag);
    if (secret !== undefined) return secret;
    throw failure("OPERATION_ID_REUSED", "The operation's plan depends on a secret that is now missing or different.");
  }

  #tag(secret: string): string {
    const tag =
      this.#tags.get(secret) ??
      MARK + String.fromCharCode(...[...scryptSync(secret, this.#salt, 8)].map((byte) => 0xe000 + byte)) + MARK;
    this.#tags.set(secret, tag);
    return tag;
  }
}

export async function readJournal(store: Store, operation: Operation, codec: PageCodec): Promise<[Ledger, Ledger?]> {
  const pages = await store.pages(operation);
  function* entries(): Generator<Entry> {
    for (const page of pages) yield* codec.decode(page);
  }
  let cause: unknown;
  try {
    const ledgers = addUp(entries());
    if (ledgers.length > 0) return ledgers;
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    cause = error;
  }
  throw stepFailure("STATE_DAMAGED", "The journal of operation {id} cannot be read.", {
    values: { id: operation.id },
    cause,
  });
}
