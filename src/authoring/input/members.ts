// Parts of an object that are given one at a time, by dotted flags or as `key=value`.
import type { Flag } from "../../foundations/contract/flags.ts";
import { entryOf, membersOf } from "../../foundations/flags/spellings.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { givenTwice, usageError } from "./usage.ts";

/** Members given one by one. They are later merged into the object from a variable, a config file or the default. */
export class Members {
  readonly #entries = new Map<string, { keys: string[]; value: unknown }>();

  set(keys: string[], value: unknown, label: string): void {
    const place = JSON.stringify(keys);
    if (keys.includes("__proto__"))
      throw usageError('{flag} cannot have the key "{name}".', { flag: label, name: "__proto__" });
    if (this.#entries.has(place) && this.#entries.get(place)?.value !== value) throw givenTwice(label);
    this.#entries.set(place, { keys, value });
  }

  over(base: unknown): Record<string, unknown> {
    const result = isObject(base) ? structuredClone(base) : {};
    const outerFirst = [...this.#entries.values()].sort((a, b) => a.keys.length - b.keys.length);
    for (const { keys, value } of outerFirst) {
      let holder: Record<string, unknown> = result;
      for (const key of keys.slice(0, -1)) {
        if (!Object.hasOwn(holder, key) || !isObject(holder[key])) holder[key] = {};
        holder = holder[key] as Record<string, unknown>;
      }
      holder[keys.at(-1) as string] = value;
    }
    return result;
  }
}

/** Splits `key=value`, and finds how that key's value is read. */
export function readPair(word: string, owner: Flag, label: string): { flag: Flag; text: string } {
  const separator = owner.schema["x-separator"] ?? "=";
  const at = word.indexOf(separator);
  const key = word.slice(0, Math.max(at, 0));
  if (!key) throw usageError("{flag} takes KEY{separator}VALUE, or a JSON object.", { flag: label, separator });
  const flag = membersOf(owner).find(({ name, property }) => key === name || key === property) ?? entryOf(owner, key);
  if (!flag) throw usageError('{flag} cannot have the key "{name}".', { flag: label, name: key });
  return { flag, text: word.slice(at + separator.length) };
}
