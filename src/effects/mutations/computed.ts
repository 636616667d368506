// A computed default, such as the current time, is no part of what a caller asked for or of what a plan promises.
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { type Place, placeOf } from "../../foundations/schema/place.ts";
import { leavesOf, mapLeaves } from "./leaves.ts";

const COMPUTED = "[computed]";
/**
 * A computed text shorter than this is recognised only as a whole value, because it could occur inside others by
 * chance.
 */
const TELLING_LENGTH = 8;

/** The parts of `parsed` that the caller did not give and that the manifest has no default for. */
function computedIn(passed: unknown, parsed: unknown, place: Place): unknown[] {
  if (parsed === undefined || place.secret) return [];
  const given = passed === undefined ? place.parts.find((part) => part.default !== undefined)?.default : passed;
  if (given === undefined) return [parsed];
  if (Array.isArray(given) && Array.isArray(parsed)) {
    return given.flatMap((item, index) => (isObject(item) ? computedIn(item, parsed[index], place.at(index)) : []));
  }
  if (!isObject(given) || !isObject(parsed)) return [];
  return Object.keys(parsed).flatMap((key) =>
    place.declares(key) ? computedIn(given[key], parsed[key], place.at(key)) : [],
  );
}

/** The computed values in each input that has any. */
export function computedDefaults(
  schema: JsonSchema,
  given: Record<string, unknown>,
  parsed: Record<string, unknown>,
): Record<string, unknown[]> {
  const found = Object.entries(schema.properties ?? {}).map(([name, property]): [string, unknown[]] => [
    name,
    property["x-secret"] ? [] : computedIn(given[name], parsed[name], placeOf(schema).at(name)),
  ]);
  return Object.fromEntries(found.filter(([, values]) => values.length > 0));
}

/** Gives the function that takes these values out of plain data. */
export function withoutComputed(computed: Record<string, unknown[]>): (value: unknown) => unknown {
  const leaves = new Set(leavesOf(computed));
  if (leaves.size === 0) return (value) => value;
  const telling = [...leaves].map(String).filter((text) => text.length >= TELLING_LENGTH);
  return (value) =>
    mapLeaves(value, (leaf) => {
      if (leaves.has(leaf)) return COMPUTED;
      return typeof leaf === "string" ? telling.reduce((text, one) => text.replaceAll(one, COMPUTED), leaf) : leaf;
    });
}
