// What a model is told of a result.
import type { Envelope, Truncation } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import { head } from "../evidence/excerpts.ts";
import { createScrubber } from "../evidence/privacy.ts";
import { type EvidenceOptions, toEvidence } from "../evidence/to-evidence.ts";
import { boundedEnvelope } from "../gateway/bounded-envelope.ts";
import { identityOf } from "../gateway/job.ts";
import type { GatewayAnswer } from "../gateway/order.ts";
import { type Media, withoutBytes } from "./content.ts";
import { scrubbedEnvelope } from "./structured.ts";

export interface ReplyOptions extends Pick<EvidenceOptions, "secrets" | "keepPaths"> {
  /** The budget for each result's evidence: 8192 by default, and at least 1024. */
  maxBytes?: number | undefined;
  /** Gives the envelope as well, for programs. */
  structured?: boolean | undefined;
}

export interface Reply {
  text: string;
  /** The result of a content command, if it is a picture, a sound or a PDF. */
  media?: Media | undefined;
  /** Only with `structured`. */
  envelope?: Envelope | undefined;
  /** What the text was made from. Search and describe have none. */
  answer?: GatewayAnswer;
}

const LEAST_BYTES = 1024;
/** JSON repeats what evidence states once, so it gets more room for about the same content. */
const JSON_ROOM = 2;
/** The evidence shows such a cursor whole and unescaped, in any budget. */
const PLAIN_CURSOR = /^[\w.:=+/-]{1,200}$/;
const REMEMBERED_CURSORS = 1000;

export class Replies {
  readonly #options: ReplyOptions & { maxBytes: number };
  readonly #scrub: (text: string) => string;
  /** The cursors that the evidence would cut or scrub, by the short names that stand for them. */
  readonly #cursors = new Map<string, string>();

  constructor({ maxBytes = 8192, secrets, keepPaths, structured }: ReplyOptions) {
    if (!(maxBytes >= LEAST_BYTES && Number.isSafeInteger(maxBytes))) {
      throw failure("INVALID_ARGUMENTS", "The budget for a result must be a size of at least 1024 bytes.");
    }
    this.#options = { maxBytes, secrets, keepPaths, structured };
    this.#scrub = createScrubber(this.#options);
  }

  /** No reply has room for a longer page, since an item takes a character and a separator at least. */
  get mostItems(): number {
    return Math.floor(this.#options.maxBytes / 2);
  }

  to(answer: GatewayAnswer, command?: CommandManifest): Reply & { cuts: Truncation[] } {
    const { maxBytes, secrets, keepPaths, structured } = this.#options;
    const schema = command?.output ?? {};
    const { envelope: whole, media } = withoutBytes(withoutRevealed(this.#envelopeOf(answer)), command);
    const { text, cuts } = toEvidence(whole, { maxBytes, secrets, keepPaths, schema });
    if (!structured) return { text, media, answer, cuts };
    const scrubbed = scrubbedEnvelope(whole, schema, this.#options);
    const envelope = boundedEnvelope(scrubbed, schema, maxBytes * JSON_ROOM);
    return {
      text,
      media,
      envelope,
      answer,
      cuts: envelope === scrubbed ? cuts : [...cuts, ...(envelope.meta?.truncated ?? [])],
    };
  }

  /** The answer of search or describe. */
  saying(text: string): Reply {
    const room = this.#options.maxBytes * JSON_ROOM;
    if (Buffer.byteLength(text) <= room) return { text };
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(room - 64));
    return { text: `${head(text, read)}\n(cut from ${text.length} characters)` };
  }

  /** The tool's own cursor behind one that a model was shown. */
  cursorBehind(shown: string): string {
    return this.#cursors.get(shown) ?? shown;
  }

  /** The contract's keys alone: a result also holds the tool's stderr, which no model should see. */
  #envelopeOf({ schemaVersion, operation, ok, data, error, warnings, meta }: GatewayAnswer): Envelope {
    const envelope = { schemaVersion, operation, ok, data, error, warnings } as Envelope;
    if (meta) envelope.meta = meta.nextCursor ? { ...meta, nextCursor: this.#shown(meta.nextCursor) } : meta;
    return envelope;
  }

  #shown(cursor: string): string {
    if (PLAIN_CURSOR.test(cursor) && this.#scrub(cursor) === cursor) return cursor;
    const name = identityOf(cursor);
    this.#cursors.set(name, cursor);
    for (const oldest of this.#cursors.keys())
      if (this.#cursors.size > REMEMBERED_CURSORS) this.#cursors.delete(oldest);
    return name;
  }
}
