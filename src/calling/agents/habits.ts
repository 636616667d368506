// What models really send: null for an argument that they leave out, and numbers, lists or objects written as text.
import { parseJson } from "../../foundations/codec/parse.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { fixedValues, isLimiting, isObject } from "../../foundations/schema/keywords.ts";
import type { Place } from "../../foundations/schema/place.ts";

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const knownTypes = new WeakMap<Place, Set<string>>();

/** The JSON types that a place is known to take. There are none if it takes anything. */
function typesAt(place: Place): Set<string> {
  let types = knownTypes.get(place);
  if (!types) {
    const branches = place.parts.flatMap((part) => part.anyOf ?? part.oneOf ?? []);
    const takesAnything = branches.some((branch) => !isObject(branch) || !Object.keys(branch).some(isLimiting));
    const named = place.parts.flatMap((part) => fixedValues(part)?.map(typeOf) ?? part.type ?? []);
    types = new Set(takesAnything ? [] : named.map((type) => (type === "integer" ? "number" : type)));
    knownTypes.set(place, types);
  }
  return types;
}

const refuses = (place: Place, value: unknown): boolean =>
  typesAt(place).size > 0 && !typesAt(place).has(typeOf(value));

function parsed(text: string): unknown {
  try {
    return parseJson(Buffer.from(text), LIMITS.inputDepth);
  } catch {
    return text;
  }
}

/** Changes a value only where its schema is sure to refuse it, so nothing that was valid takes another meaning. */
export function asMeant(given: unknown, place: Place): unknown {
  const read = typeof given === "string" && refuses(place, given) ? parsed(given) : given;
  const value = refuses(place, read) ? given : read;
  if (Array.isArray(value)) return value.map((item, index) => asMeant(item, place.at(index)));
  if (!isObject(value)) return value;
  const fields = Object.entries(value).filter(([key, field]) => field !== null || !refuses(place.at(key), null));
  return Object.fromEntries(fields.map(([key, field]) => [key, asMeant(field, place.at(key))]));
}
