import { MASK } from "../contract/revealed.ts";
import { sieveFor } from "./sieve.ts";
import { spellingsOf } from "./spellings.ts";

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

interface Search {
  spellings: string[];
  pattern: RegExp;
}

interface ByteSearch extends Search {
  mayOccurIn(bytes: Buffer): boolean;
}

function searchFor(texts: Iterable<string>): Search {
  // Longest first, so that a secret that contains another is masked whole.
  const spellings = [...texts].sort((a, b) => b.length - a.length);
  return { spellings, pattern: new RegExp(spellings.map(escapeRegExp).join("|"), "g") };
}

function byteSearchFor(texts: Iterable<string>): ByteSearch {
  const words = Array.from(texts, (text) => Buffer.from(text));
  return { ...searchFor(words.map((word) => word.toString("latin1"))), mayOccurIn: sieveFor(words) };
}

/** Where the longest ending of `text` that could still grow into `spelling` begins. */
function unfinishedAt(text: string, spelling: string): number {
  const first = spelling[0] as string;
  let at = text.indexOf(first, text.length - spelling.length + 1);
  while (at >= 0 && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}

/** Redacts one stream of bytes, in which a secret may be split between chunks. */
export class StreamRedactor {
  /** Something has been masked. */
  changed = false;
  readonly #search: () => ByteSearch | undefined;
  #held = "";

  constructor(search: () => ByteSearch | undefined) {
    this.#search = search;
  }

  /** An ending that may be the start of a secret is held back until the next chunk or `drain`. */
  push(chunk: Buffer): Buffer {
    const search = this.#search();
    if (!search) return chunk;
    const bytes = this.#held ? Buffer.concat([Buffer.from(this.#held, "latin1"), chunk]) : chunk;
    // Latin-1 maps bytes to characters one to one, so a chunk may end inside a character or not be text at all.
    const text = bytes.toString("latin1");
    let cut = search.spellings.reduce((least, spelling) => Math.min(least, unfinishedAt(text, spelling)), text.length);
    if (!search.mayOccurIn(bytes) || text.search(search.pattern) < 0) {
      this.#held = text.slice(cut);
      return this.#held ? bytes.subarray(0, cut) : bytes;
    }
    for (const { index, 0: found } of text.matchAll(search.pattern)) {
      if (index < cut && index + found.length > cut) cut = index;
    }
    this.#held = text.slice(cut);
    return this.#mask(text.slice(0, cut));
  }

  drain(): Buffer {
    const rest = this.#held;
    this.#held = "";
    return this.#mask(rest);
  }

  #mask(text: string): Buffer {
    const search = text && this.#search();
    const masked = search ? text.replace(search.pattern, MASK) : text;
    this.changed ||= masked !== text;
    return Buffer.from(masked, "latin1");
  }
}

/** The calls of a worker nearly all have the same secrets, and a search costs more to make than a call. */
let latestSearch: { values: string; search: Search } | undefined;

/** The secret values of one run. They only ever grow in number. */
export class Secrets {
  readonly #values = new Set<string>();
  /** Made when first needed, because most runs that hold a secret write little. */
  #inText: Search | undefined;
  #inBytes: ByteSearch | undefined;
  readonly #stray = this.stream();

  get any(): boolean {
    return this.#values.size > 0;
  }

  add(value: unknown): void {
    if (typeof value === "object") for (const part of Object.values(value ?? {})) this.add(part);
    if ((typeof value !== "string" && typeof value !== "number") || value === "") return;
    const text = String(value).toWellFormed();
    if (this.#values.has(text)) return;
    this.#values.add(text);
    this.#inText = this.#inBytes = undefined;
  }

  #spellings(): Set<string> {
    return new Set([...this.#values].flatMap(spellingsOf));
  }

  #searchInText(): Search {
    const values = JSON.stringify([...this.#values]);
    if (latestSearch?.values !== values) latestSearch = { values, search: searchFor(this.#spellings()) };
    return latestSearch.search;
  }

  readonly redact = (text: string): string => {
    if (!this.any) return text;
    this.#inText ??= this.#searchInText();
    return text.replace(this.#inText.pattern, MASK);
  };

  stream(): StreamRedactor {
    return new StreamRedactor(() => {
      if (this.any) this.#inBytes ??= byteSearchFor(this.#spellings());
      return this.#inBytes;
    });
  }

  /** Redacts the stray output of the process. */
  redactChunk(chunk: Buffer): Buffer {
    return this.#stray.push(chunk);
  }

  drain(): Buffer {
    return this.#stray.drain();
  }

  /** Puts a number in place of each secret in a JSON text, which a run with the same secrets can `restore`. */
  conceal(json: string): string {
    if (this.redact(json) === json) return json;
    const spellings = [...this.#spellings()];
    return json.replace((this.#inText as Search).pattern, (found) => `\0${spellings.indexOf(found)}\0`);
  }

  /** Puts the secrets back. If this run lacks one, its number stays, and the text then fails to parse as JSON. */
  restore(text: string): string {
    return text.replace(/\0(\d+)\0/g, (mark, index) => [...this.#spellings()][index] ?? mark);
  }
}
