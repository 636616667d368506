import type { JsonSchema } from "../contract/manifest.ts";
import { parsePattern } from "../contract/pattern.ts";
import { fixedValues, isObject, itemsOf, type Subschema } from "./keywords.ts";
import { admits, hasMark, holdsMark, isTrusted } from "./marks.ts";
import { appliedBy, partsOf } from "./parts.ts";
import { isUnresolved } from "./references.ts";

/** A key of an object, or an index of an array. */
export type Step = string | number;

/** What a schema says about one place in a value. Where a union's branches disagree, the safer answer wins. */
export class Place {
  /** The schemas that may apply here. `true` stands for a branch that says nothing of this place. */
  readonly schemas: readonly Subschema[];
  /** The same, with references and combinations opened. */
  readonly parts: readonly JsonSchema[];
  /** The value is marked as secret, or its schema cannot be resolved. */
  readonly secret: boolean;
  readonly #root: Subschema;
  readonly #trusted: boolean;
  readonly #fixed: Set<unknown>;
  readonly #declared: Set<string>;
  readonly #hasPatterns: boolean;
  readonly #leadingItems: number;
  readonly #members = new Map<Step | undefined, Place>();

  constructor(schemas: readonly Subschema[], root: Subschema) {
    this.schemas = schemas;
    this.parts = partsOf(schemas, root);
    this.#root = root;
    this.secret = this.has("x-secret");
    // A value need not fit its schema, so a string where a number was promised is not trusted.
    const isMarked = this.parts.some((part) => part["x-trust"] === "trusted");
    this.#trusted = isMarked && !this.secret && schemas.every((schema) => isTrusted(schema, root));
    this.#fixed = new Set(this.parts.flatMap((part) => fixedValues(part) ?? []));
    this.#declared = new Set(this.parts.flatMap((part) => Object.keys(part.properties ?? {})));
    this.#hasPatterns = this.parts.some((part) => part.patternProperties);
    this.#leadingItems = this.parts.reduce((most, part) => Math.max(most, itemsOf(part).leading.length), 0);
  }

  /** Whether a mark such as `x-secret` is on the value itself. */
  has(mark: string): boolean {
    return this.schemas.some((schema) => hasMark(schema, this.#root, mark));
  }

  /** Whether a mark is on the value or on anything inside it. */
  holds(mark: string): boolean {
    return this.schemas.some((schema) => holdsMark(schema, this.#root, mark));
  }

  /** The author marked the string as trusted, or the schema lists this very value. */
  trusts(text: string): boolean {
    return this.#trusted || this.#fixed.has(text);
  }

  declares(key: string): boolean {
    return this.#declared.has(key);
  }

  /** The place of one of the value's fields or items. */
  at(step: Step): Place {
    if (this.secret) return this;
    // Items and keys that the schema treats alike share one Place, so that a long array needs no more memory.
    const shared =
      typeof step === "number" ? Math.min(step, this.#leadingItems) : this.declares(step) ? step : undefined;
    const place = this.#members.get(shared) ?? new Place(membersAt(this.schemas, step, this.#root), this.#root);
    if (shared !== undefined || !this.#hasPatterns) this.#members.set(shared, place);
    return place;
  }
}

/** The schemas that one schema's own keywords give to a member. */
export function ownMembers(schema: JsonSchema, step: Step): Subschema[] {
  if (typeof step === "number") {
    const { leading, rest } = itemsOf(schema);
    return [leading[step] ?? rest ?? []].flat();
  }
  const named = Object.hasOwn(schema.properties ?? {}, step) ? [schema.properties?.[step] as Subschema] : [];
  const matched = Object.entries(schema.patternProperties ?? {})
    .filter(([pattern]) => parsePattern(pattern)?.test(step) ?? true)
    .map(([, member]) => member as Subschema);
  return named.length + matched.length > 0 ? [...named, ...matched] : [schema.additionalProperties ?? []].flat();
}

function membersAt(schemas: readonly Subschema[], step: Step, root: Subschema): Subschema[] {
  const isItem = typeof step === "number";
  const found = new Set<Subschema>();
  const visited = new Map<JsonSchema, boolean>();

  /** Gathers what a schema says of the member, and tells whether it says something in every case. */
  function gather(schema: Subschema): boolean {
    if (!isObject(schema)) return schema === false;
    if (!admits(schema, isItem ? "array" : "object")) return true;
    if (visited.has(schema)) return visited.get(schema) === true;
    visited.set(schema, false);
    const own = isUnresolved(schema, root) ? [schema] : ownMembers(schema, step);
    for (const member of own) found.add(member);
    const { always, choices, sometimes, tests } = appliedBy(schema, root);
    const answers = [...always.map(gather), ...choices.map((branches) => !branches.map(gather).includes(false))];
    for (const other of [...sometimes, ...tests]) gather(other);
    const isDescribed = own.length > 0 || answers.includes(true);
    const leftOver = isItem ? schema.unevaluatedItems : schema.unevaluatedProperties;
    if (!isDescribed && isObject(leftOver)) found.add(leftOver);
    if (isItem && isObject(schema.contains)) found.add(schema.contains);
    visited.set(schema, isDescribed);
    return isDescribed;
  }

  if (schemas.map(gather).includes(false)) found.add(true);
  return [...found];
}

const places = new WeakMap<JsonSchema, Place>();

/** The place of a whole value. */
export function placeOf(root: Subschema): Place {
  if (!isObject(root)) return new Place([root], root);
  const place = places.get(root) ?? new Place([root], root);
  places.set(root, place);
  return place;
}
