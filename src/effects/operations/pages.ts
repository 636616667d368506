// Turns journal entries into stored text and back, and keeps secrets out of that text.
import { scryptSync } from "node:crypto";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { stepFailure } from "./failures.ts";
import { addUp, type JournalEntry, type Keep, type Ledger, type SavedFailure } from "./ledger.ts";
import type { Operation, Store } from "./store.ts";

export interface JournalSecrets {
  /** The secret inputs. A later run is given them again. */
  values: readonly string[];
  /** Secrets inside an ordinary input. Repeating the command gives them again, and any other run reads `[redacted]`. */
  insideInput?: readonly string[];
  /** Removes every other secret, which cannot be put back. */
  redact(text: string): string;
  /** For a command whose output schema marks secrets. */
  outputs?: OutputSecrets | undefined;
}

/** The values that end up in a secret field of the data. The running steps see them, but the journal does not. */
export interface OutputSecrets {
  /** Looks for them in a plan, in the outcome of one of its steps, or in the data. */
  learn(ledger: Ledger, entry: JournalEntry): void;
  withhold<Value>(value: Value): Value;
}

/** An entry with `change` applied to each part that an author supplied. */
export function mapAuthored(entry: JournalEntry, change: <Value>(value: Value) => Value): JournalEntry {
  const ofFailure = (saved: SavedFailure): SavedFailure => ({
    ...saved,
    template: change(saved.template),
    options: change(saved.options),
  });
  switch (entry[0]) {
    case "plan": {
      const { facts, rollback } = entry[1];
      const changed = rollback && { rollback: { ...rollback, cause: ofFailure(rollback.cause) } };
      return ["plan", { ...entry[1], facts: change(facts), ...changed }];
    }
    case "step": {
      const { outcome, failure, notices } = entry[2];
      const changed = { outcome: change(outcome), failure: failure && ofFailure(failure), notices: change(notices) };
      return ["step", entry[1], { ...entry[2], ...changed }];
    }
    case "groups":
    case "notices":
    case "result":
      return [entry[0], change(entry[1])] as JournalEntry;
    default:
      return entry;
  }
}

// A private-use character brackets the tag, which is spelled in such characters too so that no secret can match it.
const MARK = "\uf8f0";
/** Opens the tag of a secret that is inside an ordinary input, in place of the first mark. */
const INSIDE_INPUT = "\uf8f1";
const MARKED = /[\uf8f0\uf8f1][\ue000-\ue0ff]{8}\uf8f0/g;

const mapEntries = (entries: readonly JournalEntry[], change: (text: string) => string): JournalEntry[] =>
  entries.map(([kind, ...rest]) => [kind, ...mapStrings(rest, change)] as unknown as JournalEntry);

/**
 * A secret is swapped for a tag and back instead of being redacted, because a short password can also be part of a
 * file name that a resumed step needs exactly.
 */
export class PageCodec {
  readonly #secrets: JournalSecrets | undefined;
  readonly #salt: string;
  readonly #tags = new Map<string, string>();

  /** Without `secrets`, it can only decode, and shows each secret as `[redacted]`. */
  constructor(salt: string, secrets?: JournalSecrets) {
    this.#salt = salt;
    this.#secrets = secrets;
  }

  /** `ledger` is the one that the entries belong to. */
  encode(given: readonly JournalEntry[], ledger: Ledger): string {
    const entries = this.#withheld(given, ledger);
    const text = JSON.stringify(entries);
    if (!this.#mayHoldSecret(text)) return text;
    const hide = (part: string): string => {
      const tagged = this.#withTags(part, this.#taggable());
      const redacted = this.#secrets?.redact(tagged) ?? tagged;
      if (redacted !== tagged && entries[0]?.[0] === "groups") {
        throw failure("INTERNAL", "A planned step holds a secret that could not be given back to it on resuming.", {
          hint: "Obtain the secret in apply, or take it from ctx.secrets.",
        });
      }
      return redacted;
    };
    return JSON.stringify(mapEntries(entries, hide));
  }

  /** The same text whatever the secrets are, so that a digest of it cannot confirm a guess at one. */
  encodeForDigest(entry: JournalEntry, ledger: Ledger, steady: (value: unknown) => unknown): string {
    const entries = this.#withheld([mapAuthored(entry, steady as <Value>(value: Value) => Value)], ledger);
    const text = JSON.stringify(entries);
    if (!this.#mayHoldSecret(text)) return text;
    // A dry run must refuse a plan that the real run could not journal.
    this.encode([entry], ledger);
    return JSON.stringify(mapEntries(entries, this.redacted));
  }

  learnSecrets(ledger: Ledger): void {
    this.#secrets?.outputs?.learn(ledger, ["plan", ledger.head]);
  }

  /** A value with every secret removed for good. */
  readonly redacted = <Value>(value: Value): Value => {
    if (!this.#secrets) return value;
    const { outputs, redact } = this.#secrets;
    return mapStrings(outputs ? outputs.withhold(value) : value, redact);
  };

  #withheld(entries: readonly JournalEntry[], ledger: Ledger): readonly JournalEntry[] {
    const outputs = this.#secrets?.outputs;
    if (!outputs) return entries;
    return entries.map((entry) => {
      outputs.learn(ledger, entry);
      return mapAuthored(entry, (value) => outputs.withhold(value));
    });
  }

  #mayHoldSecret(text: string): boolean {
    if (!this.#secrets) return false;
    const { values, redact } = this.#secrets;
    // A secret with a quote or a backslash is spelled differently inside JSON.
    return text.includes("\\") || redact(text) !== text || values.some((secret) => text.includes(secret));
  }

  decode(page: string): JournalEntry[] {
    const entries: JournalEntry[] = JSON.parse(page);
    if (!page.includes(MARK)) return entries;
    return mapEntries(entries, this.untagSecrets);
  }

  readonly tagSecrets = (text: string): string => this.#withTags(text, this.#secrets?.values ?? []);

  #taggable(): string[] {
    const { values = [], insideInput = [] } = this.#secrets ?? {};
    return [...values, ...insideInput];
  }

  #withTags(text: string, secrets: readonly string[]): string {
    const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, () => this.#tag(secret)), text);
  }

  readonly untagSecrets = (text: string): string => text.replace(MARKED, (tag) => this.#secretOf(tag));

  #secretOf(tag: string): string {
    if (!this.#secrets) return "[redacted]";
    const secret = this.#taggable().find((value) => this.#tag(value) === tag);
    if (secret !== undefined) return secret;
    if (tag.startsWith(INSIDE_INPUT)) return "[redacted]";
    throw failure("OPERATION_ID_REUSED", "The operation's plan depends on a secret that is now missing or different.");
  }

  #tag(secret: string): string {
    const known = this.#tags.get(secret);
    if (known) return known;
    const opening = this.#secrets?.values.includes(secret) ? MARK : INSIDE_INPUT;
    const digits = [...scryptSync(secret, this.#salt, 8)].map((byte) => 0xe000 + byte);
    const tag = opening + String.fromCharCode(...digits) + MARK;
    this.#tags.set(secret, tag);
    return tag;
  }
}

/** The ledger of the operation, and that of its undo if one has begun. */
export async function readJournal(
  store: Store,
  operation: Operation,
  codec: PageCodec,
  keep: Keep = "steps",
): Promise<[Ledger, Ledger?]> {
  const ledgers: Ledger[] = [];
  let cause: unknown;
  try {
    for await (const page of store.pages(operation)) {
      // A result has a page to itself, and may be large.
      if (keep !== "result" && page.startsWith('[["result",')) continue;
      for (const entry of codec.decode(page)) addUp(ledgers, entry, keep);
    }
    if (ledgers.length > 0) return ledgers as [Ledger, Ledger?];
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    cause = error;
  }
  throw stepFailure("STATE_DAMAGED", "The journal of operation {id} cannot be read.", {
    values: { id: operation.id },
    cause,
  });
}
