import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { encodePath } from "sobre/files";

export interface Sized {
  path: string;
  size: number;
}

/** Finds byte-identical shots. A file is read only once another of its size turns up, and then only once. */
export class Copies {
  readonly #signal: AbortSignal;
  readonly #digests = new Map<Sized, string>();
  readonly #unread = new Map<number, [Sized, Sized[]][]>();
  readonly #shotsWith = new Map<string, Sized[][]>();

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  add(shot: Sized[]): void {
    for (const file of shot) append(this.#unread, file.size, [file, shot]);
  }

  /** The twin of each file, if one shot that was added has them all. */
  async find(shot: [Sized, ...Sized[]]): Promise<string[] | undefined> {
    if (!shot.every(({ size }) => this.#unread.has(size))) return undefined;
    // A thousand shots may share their photo and differ in a sidecar, so the rarest file picks the candidates.
    let candidates: Sized[][] | undefined;
    for (const file of shot) {
      const holders = await this.#shotsHolding(file);
      if (holders.length === 0) return undefined;
      if (!candidates || holders.length < candidates.length) candidates = holders;
    }
    for (const kept of candidates ?? []) {
      const twins: string[] = [];
      for (const file of shot) {
        const twin = await this.#twinIn(kept, file);
        if (twin) twins.push(twin.path);
      }
      if (twins.length === shot.length) return twins;
    }
    return undefined;
  }

  async #shotsHolding(file: Sized): Promise<Sized[][]> {
    for (const [other, shot] of this.#unread.get(file.size)?.splice(0) ?? []) {
      append(this.#shotsWith, await this.#digest(other), shot);
    }
    return this.#shotsWith.get(await this.#digest(file)) ?? [];
  }

  async #twinIn(kept: Sized[], file: Sized): Promise<Sized | undefined> {
    for (const other of kept) {
      if (other.size === file.size && (await this.#digest(other)) === (await this.#digest(file))) return other;
    }
    return undefined;
  }

  async #digest(file: Sized): Promise<string> {
    const known = this.#digests.get(file);
    if (known) return known;
    const hash = createHash("sha256");
    const options = { signal: this.#signal, highWaterMark: Math.min(file.size + 1, 1024 * 1024) };
    for await (const chunk of createReadStream(encodePath(file.path), options)) hash.update(chunk);
    const digest = hash.digest("base64");
    this.#digests.set(file, digest);
    return digest;
  }
}

export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}
