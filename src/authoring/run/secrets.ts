export const MASK = "[redacted]";
/** A shorter line of a secret, such as a brace, gives nothing away and would mask ordinary text. */
const TELLING_LINE_LENGTH = 16;

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// Longest first, so that a secret that contains another is masked whole.
const anyOf = (texts: Iterable<string>): RegExp =>
  new RegExp(
    [...texts]
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join("|"),
    "g",
  );

/** The secret values of one run, in the spellings that logs and error messages give them. */
export class Secrets {
  readonly #spellings = new Set<string>();
  #pattern: RegExp | undefined;
  #bytes: { spellings: string[]; pattern: RegExp } | undefined;
  #held = "";

  get any(): boolean {
    return this.#pattern !== undefined;
  }

  add(value: unknown): void {
    if (typeof value === "object") for (const part of Object.values(value ?? {})) this.add(part);
    if ((typeof value !== "string" && typeof value !== "number") || value === "") return;
    const text = String(value).toWellFormed();
    if (this.#spellings.has(text)) return;
    // Handlers trim what a file gave them, and `console.log` prints a key of several lines one line at a time.
    const lines = text.split(/\r?\n/).filter((line) => line.length >= TELLING_LINE_LENGTH);
    for (const part of [text, text.trim() || text, ...lines]) {
      const escaped = [JSON.stringify(part).slice(1, -1), part.replaceAll("\\", "\\\\"), encodeURIComponent(part)];
      for (const spelling of [part, ...escaped]) this.#spellings.add(spelling);
    }
    this.#pattern = anyOf(this.#spellings);
    this.#bytes = undefined;
  }

  readonly redact = (text: string): string => (this.#pattern ? text.replace(this.#pattern, MASK) : text);

  /** Redacts a stream. An ending that may be the start of a secret is held back until the next chunk or `drain`. */
  redactChunk(chunk: Buffer): Buffer {
    if (!this.any) return chunk;
    // Latin-1 maps bytes to characters one to one, so a chunk may end inside a character or not be text at all.
    if (!this.#bytes) {
      const spellings = [...this.#spellings].map((spelling) => Buffer.from(spelling).toString("latin1"));
      this.#bytes = { spellings, pattern: anyOf(spellings) };
    }
    const { spellings, pattern } = this.#bytes;
    const text = this.#held + chunk.toString("latin1");
    const mayContinue = (from: number): boolean =>
      spellings.some((spelling) => spelling.length > text.length - from && spelling.startsWith(text.slice(from)));
    let cut = Math.max(0, text.length - Math.max(...spellings.map((spelling) => spelling.length)));
    while (cut < text.length && !mayContinue(cut)) cut++;
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (index < cut && index + found.length > cut) cut = index;
    }
    this.#held = text.slice(cut);
    return Buffer.from(text.slice(0, cut).replace(pattern, MASK), "latin1");
  }

  drain(): Buffer {
    const rest = this.#bytes ? this.#held.replace(this.#bytes.pattern, MASK) : this.#held;
    this.#held = "";
    return Buffer.from(rest, "latin1");
  }
}
