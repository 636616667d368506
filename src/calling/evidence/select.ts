import type { Truncation } from "../../foundations/contract/envelope.ts";
import type { Place } from "../../foundations/schema/place.ts";
import { type Scrubbing, scrubbedEnd, scrubbedStart } from "./excerpts.ts";
import type { Picks } from "./picks.ts";
import { REDACTED, secrecyOf } from "./privacy.ts";
import { quote } from "./quote.ts";

/** `text` is set for a whole untrusted string, which a table may split. */
type Scalar = { kind: "scalar"; written: string; text?: string };

/** A value with its strings scrubbed and quoted. `total` is set on whatever was cut, and `inline` sets `line`. */
export type Shown =
  | Scalar
  | { kind: "list"; items: Shown[]; total?: number | undefined; line?: string | undefined }
  /** The keys are as they will be written. */
  | { kind: "object"; fields: [string, Shown][]; total?: number | undefined; line?: string | undefined };

export interface Bounds {
  items: number;
  fields: number;
  characters: number;
  depth: number;
}

/** What stays the same over all attempts to fit one result. */
export interface Source extends Scrubbing {
  guessesSecrets: boolean;
  /** A string that is cut keeps its end as well as its start. */
  keepsEnds: boolean;
  /** The totals of arrays that the tool itself cut, by path. */
  totals: Map<string, number>;
  /** The keys of large objects, which are slow to list. */
  keys: Map<object, string[]>;
}

interface FieldName {
  parent: Place | undefined;
  place: Place | undefined;
  /** Keys can be outside text too. Without a schema to tell, only those that look like a field's name go unquoted. */
  bare: boolean;
  secrecy: ReturnType<typeof secrecyOf>;
}

export function isSecret({ secrecy, place }: Pick<FieldName, "secrecy" | "place">, value: unknown): boolean {
  if (!secrecy || value === null || typeof value === "boolean") return false;
  if (secrecy === "environment") return typeof value === "object";
  return !(typeof value === "string" && place?.trusts(value));
}

const FIELD_NAME = /^[A-Za-z_]\w{0,23}$/;
const DECLARED_NAME = /^[A-Za-z_]\w{0,63}$/;
const LONGEST_KEY = 256;
const VALUE_COST = 4;
const scalar = (written: string): Scalar => ({ kind: "scalar", written });

/** One attempt to show a result within some bounds. It gives up once it has used its allowance of work. */
export class Selection {
  readonly cuts: Truncation[] = [];
  readonly #source: Source;
  readonly #path: (string | number)[] = [];
  readonly #names = new Map<string, FieldName>();
  #allowance: number;

  constructor(source: Source, allowance: number) {
    this.#source = source;
    this.#allowance = allowance;
  }

  get exhausted(): boolean {
    return this.#allowance < 0;
  }

  show(name: string, value: unknown, bounds: Bounds, place?: Place, picks?: Picks): Shown {
    this.#path[0] = name;
    return this.#value(value, bounds, place, picks);
  }

  #cut(kept: number, total: number): number | undefined {
    if (kept >= total) return undefined;
    this.cuts.push({ path: this.#path.join("."), kept, total });
    return total;
  }

  #value(value: unknown, bounds: Bounds, place: Place | undefined, picks: Picks | undefined): Shown {
    this.#allowance -= VALUE_COST;
    if (place?.secret) return scalar(REDACTED);
    if (typeof value === "string") return this.#string(value, bounds.characters, place?.trusts(value) ?? false);
    if (typeof value === "number" || typeof value === "boolean" || typeof value === "bigint") return scalar(`${value}`);
    if (typeof value !== "object" || value === null) return scalar("null");
    if (Array.isArray(value)) return this.#list(value, bounds, place, picks);
    // A caller's own schema may have turned the data into these.
    if (value instanceof Date) return this.#value(value.toJSON(), bounds, place, picks);
    if (value instanceof Map || value instanceof Set) return this.#list([...value], bounds, undefined, picks);
    return this.#object(value as Record<string, unknown>, bounds, place, picks);
  }

  #string(value: string, characters: number, trusted: boolean): Scalar {
    const { scrub } = this.#source;
    this.#allowance -= Math.min(value.length, characters);
    if (this.exhausted) return scalar("");
    if (value.length <= characters) {
      const text = scrub(value);
      return trusted ? scalar(quote(text, true)) : { kind: "scalar", written: quote(text), text };
    }
    const endLength = this.#source.keepsEnds ? characters >> 1 : 0;
    const start = scrubbedStart(value, characters - endLength, this.#source);
    const end = endLength > 0 ? scrubbedEnd(value, endLength, this.#source) : "";
    this.#cut(Math.min(start.length + end.length, characters), value.length);
    const ending = end ? `; its end follows)${quote(end, trusted)}` : ")";
    return scalar(`${quote(start, trusted)}(cut from ${value.length} characters${ending}`);
  }

  #list(value: unknown[], bounds: Bounds, place: Place | undefined, picks: Picks | undefined): Shown {
    const { totals } = this.#source;
    const count = this.#path.length > bounds.depth ? 0 : Math.min(value.length, bounds.items);
    const total = this.#cut(count, Math.max(value.length, (totals.size && totals.get(this.#path.join("."))) || 0));
    const items: Shown[] = [];
    if (count * VALUE_COST > this.#allowance) this.#allowance = -1;
    for (let index = 0; index < count && !this.exhausted; index++) {
      this.#path.push(index);
      items.push(this.#value(value[index], bounds, place?.at(index), picks));
      this.#path.pop();
    }
    return { kind: "list", items, total, line: undefined };
  }

  #object(value: Record<string, unknown>, bounds: Bounds, place: Place | undefined, picks: Picks | undefined): Shown {
    const keys = picks ? [...picks.keys()].filter((key) => Object.hasOwn(value, key)) : this.#keys(value);
    const count = this.#path.length > bounds.depth ? 0 : Math.min(keys.length, bounds.fields);
    const total = this.#cut(count, keys.length);
    const fields: [string, Shown][] = [];
    for (let index = 0; index < count && !this.exhausted; index++) {
      const key = keys[index] as string;
      const child = value[key];
      if (child === undefined) continue;
      const name = this.#name(key, place);
      const written = name.bare ? key : this.#string(key, LONGEST_KEY, false).written;
      this.#path.push(key);
      fields.push([
        written,
        isSecret(name, child) ? scalar(REDACTED) : this.#value(child, bounds, name.place, picks?.get(key)),
      ]);
      this.#path.pop();
    }
    return { kind: "object", fields, total, line: undefined };
  }

  #keys(value: object): string[] {
    const keys = this.#source.keys.get(value) ?? Object.keys(value);
    if (keys.length > 256) this.#source.keys.set(value, keys);
    return keys;
  }

  /** Every row of a list has the same keys, so each is judged once. */
  #name(key: string, parent: Place | undefined): FieldName {
    const known = this.#names.get(key);
    if (known && known.parent === parent) return known;
    const bare = parent
      ? parent.declares(key) && DECLARED_NAME.test(key)
      : FIELD_NAME.test(key) && this.#source.scrub(key) === key;
    const name = {
      parent,
      place: parent?.at(key),
      bare,
      secrecy: this.#source.guessesSecrets ? secrecyOf(key) : undefined,
    };
    this.#names.set(key, name);
    return name;
  }
}
