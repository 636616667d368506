import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { itemsOf, type Subschema } from "../../../foundations/schema/keywords.ts";
import { partsOf } from "../../../foundations/schema/parts.ts";
import { isOverwork, TOO_INTRICATE } from "../schema/subschema.ts";
import { compareMark, type Note, step } from "./changes.ts";
import { type Both, both, Judge, type Role, type Side } from "./judge.ts";
import { malformedPlace } from "./malformed.ts";
import { compareDefaults, compareExtras, compareOutputMarks, defaultsAt, type PlaceSchemas } from "./marks.ts";
import { extrasOf, fieldsOf, isConstraining, requiredOf } from "./outline.ts";
import { variantsOf } from "./variants.ts";

const MALFORMED = "Its schema is malformed.";

/** Notes how an input or an output changed, each time at the deepest place that can be named. */
export function compareSchemas(note: Note, role: Role, path: string, before: JsonSchema, after: JsonSchema): void {
  if (JSON.stringify(before) === JSON.stringify(after)) return;
  try {
    new Walk(note, role, [before, after]).apart(path, [before, after]);
    // Even in a field that no caller knows yet, this keeps a client from validating anything.
    const malformed = malformedPlace(path, after);
    if (malformed && !malformedPlace(path, before)) note(`${role}-undecided`, malformed, { reason: MALFORMED });
  } catch (error) {
    if (!isOverwork(error)) throw error;
    note(`${role}-undecided`, path, { reason: TOO_INTRICATE });
  }
}

function without(pair: Both<JsonSchema>, keywords: string[]): Both<JsonSchema> {
  return both(pair, (schema) => Object.fromEntries(Object.entries(schema).filter(([key]) => !keywords.includes(key))));
}

const asLists = <Schema>(pair: Both<Schema>): Both<Schema[]> => both(pair, (schema) => [schema]);

class Walk {
  readonly #note: Note;
  readonly #role: Role;
  readonly #judge: Judge;
  readonly #documents: Both<Subschema>;
  readonly #ids = new Map<Subschema, number>();
  readonly #visited = new Set<string>();
  readonly #absences = new Map<string, Both<JsonSchema>>();

  constructor(note: Note, role: Role, roots: Both<Subschema>) {
    this.#note = note;
    this.#role = role;
    this.#judge = new Judge(note, role, roots);
    this.#documents = [this.#judge.first.document, this.#judge.second.document];
  }

  #key(schemas: Both<readonly Subschema[]>): string {
    this.#judge.logic.spend(50);
    for (const schema of schemas.flat()) if (!this.#ids.has(schema)) this.#ids.set(schema, this.#ids.size);
    return both(schemas, (list) => list.map((schema) => this.#ids.get(schema)).join()).join(" ");
  }

  #places(schemas: Both<readonly Subschema[]>): Both<PlaceSchemas> {
    return both(schemas, (list, side) => ({ document: this.#documents[side], schemas: list }));
  }

  /** Equal text needs no walk unless it holds a reference, and then one walk is enough. */
  #isSettled(kind: "place" | "variant", schemas: Both<Subschema>): boolean {
    const [before, after] = both(schemas, (schema) => JSON.stringify(schema));
    if (!`${before}${after}`.includes('"$ref"')) return before === after;
    const key = kind + this.#key(asLists(schemas));
    const wasVisited = this.#visited.has(key);
    this.#visited.add(key);
    return wasVisited;
  }

  /** Compares one place part by part, where its parts do not depend on each other. */
  apart(path: string, schemas: Both<Subschema>): void {
    if (this.#isSettled("place", schemas)) return;
    const variants = variantsOf(this.#documents, schemas);
    if (!variants) {
      this.#whole(path, schemas);
      return;
    }
    if (this.#role === "output") compareOutputMarks(this.#note, path, ...this.#places(asLists(schemas)));
    if (variants.unpaired.some((members) => members.length > 0)) {
      const unpaired = both(variants.unpaired, (anyOf) => ({ anyOf }));
      this.#judge.values(path, schemas, unpaired);
    }
    for (const [label, pair] of variants.paired) {
      if (this.#isSettled("variant", pair)) continue;
      if (pair[0].type === "array") this.#array(path, pair);
      else this.#object(path + label, pair);
    }
  }

  #array(path: string, pair: Both<JsonSchema>): void {
    const [before, after] = both(pair, itemsOf);
    if (before.leading.length !== after.leading.length || pair.some((one) => "unevaluatedItems" in one)) {
      this.#whole(path, pair);
      return;
    }
    this.#judge.values(path, without(pair, ["items", "prefixItems", "additionalItems"]));
    for (const [index, item] of before.leading.entries()) {
      this.apart(`${path}[${index}]`, [item, after.leading[index] ?? true]);
    }
    this.apart(`${path}[]`, [before.rest ?? true, after.rest ?? true]);
  }

  #object(path: string, pair: Both<JsonSchema>): void {
    const fields = both(pair, (one) => fieldsOf([one]));
    const [before, after] = both(pair, (one) => one.additionalProperties);
    const hasSameNames =
      fields[0].size === fields[1].size && [...fields[0].keys()].every((name) => fields[1].has(name));
    const isRecordOfValues = isConstraining(before) || isConstraining(after);
    const isEntangled = pair.some((one) => "patternProperties" in one || "unevaluatedProperties" in one);
    if (isEntangled || (isRecordOfValues && !(before && after && hasSameNames))) {
      this.#whole(path, pair);
      return;
    }
    this.#judge.values(path, without(pair, ["properties", "required", "additionalProperties"]));
    if (isRecordOfValues) this.apart(`${path}.*`, [before ?? true, after ?? true]);
    else compareExtras(this.#note, this.#role, path, asLists(pair));

    const required = both(pair, (one) => new Set(requiredOf(one)));
    for (const name of new Set([...fields[0].keys(), ...fields[1].keys()])) {
      const at = step(path, name);
      const places = this.#places(both(fields, (named) => named.get(name) ?? []));
      const [was, is] = both(places, (place) => place.schemas[0]);
      // An input with a default can be left out, whatever `required` says.
      const isNeeded = (side: Side): boolean =>
        required[side].has(name) && (this.#role === "output" || defaultsAt(places[side]).length === 0);
      if (is === undefined) this.#note(`${this.#role}-removed`, at);
      else if (was === undefined) {
        this.#note(this.#role === "input" && isNeeded(1) ? "required-input-added" : `${this.#role}-added`, at);
      } else {
        compareMark(this.#note, [`${this.#role}-optional`, `${this.#role}-required`], at, isNeeded(0), isNeeded(1));
        if (this.#role === "input" && isNeeded(0) === isNeeded(1)) compareDefaults(this.#note, at, ...places);
        this.apart(at, [was, is]);
      }
    }
  }

  /** Compares the values of one place all at once, and its names and marks on the way down. */
  #whole(path: string, schemas: Both<Subschema>): void {
    this.#judge.values(path, schemas, this.#names(path, asLists(schemas)));
  }

  /**
   * Notes the fields that were added or removed. For each version it gives a schema that forbids the fields which only
   * the other declares, so that the comparison of values does not report them again.
   */
  #names(path: string, schemas: Both<readonly Subschema[]>): Both<JsonSchema> {
    const key = this.#key(schemas);
    const known = this.#absences.get(key);
    if (known) return known;
    const absences: Both<JsonSchema> = [{}, {}];
    this.#absences.set(key, absences);
    const parts = both(schemas, (list, side) => partsOf(list, this.#documents[side]));
    if (this.#role === "output") compareOutputMarks(this.#note, path, ...this.#places(schemas));
    compareExtras(this.#note, this.#role, path, parts);

    const fields = both(parts, fieldsOf);
    const extras = both(parts, extrasOf);
    const inner = [...new Set([...fields[0].keys(), ...fields[1].keys()])].map((name) => {
      const at = step(path, name);
      const lists = both(fields, (named) => named.get(name) ?? []);
      const [was, is] = both(lists, (list) => list.length);
      if (was > 0 && is > 0) {
        if (this.#role === "input") compareDefaults(this.#note, at, ...this.#places(lists));
        if (this.#role === "input" && is < was) {
          this.#note("input-undecided", at, { reason: "Fewer variants declare it." });
        }
        return [name, this.#names(at, lists)] as const;
      }
      // Whether a new input is required here is for the comparison of values to say.
      const mayBeRequired = this.#role === "input" && parts[1].some((part) => requiredOf(part).includes(name));
      if (is === 0 || !mayBeRequired) this.#note(`${this.#role}-${is === 0 ? "removed" : "added"}`, at);
      return [name, both(lists, (list, side) => list.length > 0 || extras[side].length > 0)] as const;
    });
    const members = both(parts, (list) =>
      list
        .map(itemsOf)
        .flatMap(({ leading, rest }) => [...leading, rest])
        .filter(isConstraining),
    );
    const items = members.every((list) => list.length > 0) ? this.#names(`${path}[]`, members) : [true, true];
    if (extras.every((list) => list.length > 0)) this.#names(`${path}.*`, extras);
    for (const side of [0, 1] as const) {
      const properties = Object.fromEntries(inner.map(([name, absent]) => [name, absent[side]]));
      Object.assign(absences[side], { properties, items: items[side] });
    }
    return absences;
  }
}
