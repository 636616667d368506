// Reads typed text as the type that a flag's schema declares. The text's own looks never decide: `007` stays a string.
import type { Flag } from "../../foundations/contract/flags.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { flagFor } from "../../foundations/flags/model.ts";
import { looksLikeNumber } from "../../foundations/flags/words.ts";
import { isObject, itemsOf } from "../../foundations/schema/keywords.ts";
import { usageError } from "./usage.ts";

const BOOLEANS = new Map([
  ...["true", "1", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "0", "no", "off"].map((word) => [word, false] as const),
]);

/** The boolean that a word spells, if any. */
export const booleanIn = (text: string): boolean | undefined => BOOLEANS.get(text.toLowerCase());

function readBoolean(text: string, label: string): boolean {
  const value = booleanIn(text);
  if (value === undefined)
    throw usageError('{flag} must be true or false, not "{value}".', { flag: label, value: text });
  return value;
}

function readNumber(text: string, label: string): number {
  const value = Number(text);
  const values = { flag: label, value: text };
  if (!looksLikeNumber(text)) throw usageError('{flag} must be a number, not "{value}".', values);
  const underflows = value === 0 && /^[^e]*[1-9]/i.test(text);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER || underflows)
    throw usageError("{flag} is {value}, which a number cannot hold exactly.", values);
  return value;
}

export async function readJson(text: string, label: string): Promise<unknown> {
  return (await import("./json.ts")).parseDocument(text, label, LIMITS.inputDepth - 1);
}

/** The JSON type of a text that is an array or an object in JSON. */
export function structureIn(text: string): "array" | "object" | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return Array.isArray(JSON.parse(text)) ? "array" : "object";
  } catch {
    return undefined;
  }
}

/** One value. Where the schema allows several types, text is the last reading tried. */
export async function readValue(text: string, flag: Flag, label: string): Promise<unknown> {
  const { types, literals, freeText } = flag;
  const literal = literals.find((one) => String(one) === text);
  if (literal !== undefined) return literal;
  if (flag.nullable && !flag.repeated && !freeText && text === "null") return null;

  const numeric = types.includes("number") || types.includes("integer");
  const isExact = String(Number(text)) === text && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
  if (numeric && (freeText ? isExact : looksLikeNumber(text))) return readNumber(text, label);
  if (types.includes("boolean") && booleanIn(text) !== undefined) return booleanIn(text);
  const structured = types.includes("object") || types.includes("array");
  if (structured && types.includes(structureIn(text) ?? "")) return readJson(text, label);
  if (freeText || types.includes("string")) return text;
  if (structured) return readJson(text, label);
  return numeric ? readNumber(text, label) : readBoolean(text, label);
}

/** How the value at an index of an array is read: each value of a tuple has a type of its own. */
export function itemAt(flag: Flag, index: number): Flag {
  const item = itemsOf(flag.schema).leading[index];
  return isObject(item) ? { ...flagFor(flag.property, item, flag.root), repeated: true } : flag;
}
