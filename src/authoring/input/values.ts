import type { Flag } from "../../foundations/contract/flags.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { usageError } from "./usage.ts";

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const BOOLEANS = new Map([
  ...["true", "1", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "0", "no", "off"].map((word) => [word, false] as const),
]);

export const looksLikeNumber = (text: string): boolean => NUMBER.test(text);

export const saysNo = (text: string): boolean => BOOLEANS.get(text.toLowerCase()) === false;

export function readBoolean(text: string, label: string): boolean {
  const value = BOOLEANS.get(text.toLowerCase());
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

/** Reads text as the type that the schema declares. The text's own looks never decide: `007` stays a string. */
export async function readValue(
  text: string,
  { types, choices }: Pick<Flag, "types" | "choices">,
  label: string,
): Promise<unknown> {
  const chosen = choices?.find((choice) => String(choice) === text);
  if (chosen !== undefined) return chosen;
  const numeric = types.includes("number") || types.includes("integer");
  if (types.length === 0 || types.includes("string")) {
    const exact = numeric && String(Number(text)) === text && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
    if (exact) return Number(text);
    return types.includes("boolean") && (text === "true" || text === "false") ? text === "true" : text;
  }
  if (numeric && (looksLikeNumber(text) || types.length === 1)) return readNumber(text, label);
  if (types.includes("boolean")) return readBoolean(text, label);
  return (await import("./documents.ts")).parseDocument(Buffer.from(text), label, LIMITS.inputDepth - 1);
}
