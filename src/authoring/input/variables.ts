// A variable, a secret's file and an answer each hold all of an input's values in one text.
import type { Flag } from "../../foundations/contract/flags.ts";
import { entryOf } from "../../foundations/flags/spellings.ts";
import { Members, readPair } from "./members.ts";
import { usageError } from "./usage.ts";
import { itemAt, readJson, readValue, structureIn } from "./values.ts";

const count = (text: string, character: string): number => text.split(character).length - 1;

/** Whether splitting at commas left this part empty, or with unmatched quotes or brackets, as in `*.{js,ts}`. */
const isTorn = (part: string): boolean =>
  part === "" ||
  /^["']/.test(part) ||
  ["()", "[]", "{}"].some(([open = "", close = ""]) => count(part, open) !== count(part, close));

function partsOf(text: string, separator: string, label: string): string[] {
  const lines = text.trim().split(/\r?\n/);
  const parts = lines.flatMap((line) => line.split(separator)).map((part) => part.trim());
  if (parts.length === 1 || !parts.some(isTorn)) return parts;
  throw usageError(
    "It is unclear where one value of {flag} ends and the next begins.",
    { flag: label },
    'Write them as JSON, such as ["a,b","c"].',
  );
}

async function readList(text: string, flag: Flag, label: string): Promise<unknown> {
  if (/^\s*\[(?:\s*["'].*|.*\]\s*)$/s.test(text)) return readJson(text, label);
  if (flag.types.includes("object") && structureIn(text)) return [await readJson(text, label)];
  const parts = partsOf(text, flag.schema["x-separator"] ?? ",", label);
  return Promise.all(parts.map((part, index) => readValue(part, itemAt(flag, index), label)));
}

async function readMap(text: string, flag: Flag, label: string): Promise<unknown> {
  const members = new Members();
  for (const part of partsOf(text, ",", label)) {
    const pair = readPair(part, flag, label);
    members.set([pair.flag.property], await readValue(pair.text, pair.flag, label), label);
  }
  return members.over(undefined);
}

export async function readWhole(text: string, flag: Flag, label: string): Promise<unknown> {
  if (flag.repeated) return flag.nullable && text === "null" ? null : readList(text, flag, label);
  if (flag.repeatable && structureIn(text) === "array") return readJson(text, label);
  const isMap = entryOf(flag) && !flag.freeText && !/^\s*[[{]/.test(text) && text !== "null";
  return isMap ? readMap(text, flag, label) : readValue(text, flag, label);
}
