// Collects the values that one command line gives.
import type { Flag } from "../../foundations/contract/flags.ts";
import { entryOf, membersOf, negationOf, type Spelling } from "../../foundations/flags/spellings.ts";
import { Members, readPair } from "./members.ts";
import { givenTwice, unknownName, usageError } from "./usage.ts";
import { itemAt, readJson, readValue, structureIn } from "./values.ts";

/** A secret that is still in the file that `--NAME-file` named. */
export class SecretFile {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** An input, or one member of it. */
type Target = Pick<Spelling, "owner" | "flag" | "keys">;

interface Slot extends Target {
  label: string;
  values: unknown[];
  /** Its one value stands for the whole, even of an array. */
  isWhole: boolean;
}

async function readChecked(text: string, flag: Flag, label: string): Promise<unknown> {
  const choices = flag.choices?.map(String);
  if (!choices || choices.includes(text) || (flag.nullable && text === "null")) return readValue(text, flag, label);
  throw await unknownName('{flag} cannot be "{name}". It is one of: {choices}.', text, choices, {
    flag: label,
    choices: choices.join(", "),
  });
}

function slotValue({ flag, values, isWhole }: Slot): unknown {
  if (isWhole) return values[0];
  if (flag.schema["x-count"]) return (values as number[]).reduce((sum, value) => sum + value);
  return flag.repeated || values.length > 1 ? values : values[0];
}

export class Given {
  readonly #slots = new Map<string, Slot>();

  #slot(target: Target, label: string): Slot {
    const place = JSON.stringify([target.owner.property, ...target.keys]);
    const slot = this.#slots.get(place) ?? Object.assign({ label, values: [], isWhole: false }, target);
    this.#slots.set(place, slot);
    return slot;
  }

  /** Gives the whole value. Letting the last of two win would let an appended word switch off a safety flag. */
  set(target: Target, value: unknown, label: string): void {
    const slot = this.#slot(target, label);
    if (slot.values.length > 0 && JSON.stringify(slotValue(slot)) !== JSON.stringify(value)) throw givenTwice(label);
    slot.values = [value];
    slot.isWhole = true;
  }

  negate(target: Target, label: string): void {
    this.set(target, negationOf(target.flag), label);
  }

  /** Gives one value, which joins the earlier ones where the input can hold several. */
  add(target: Target, value: unknown, label: string): void {
    if (!target.flag.repeatable && !target.flag.schema["x-count"]) {
      this.set(target, value, label);
      return;
    }
    const slot = this.#slot(target, label);
    if (slot.isWhole) throw givenTwice(label);
    slot.values.push(value);
  }

  /** Sets `target` from a word of the command line. A `literal` word came after `--`, and is never split. */
  async read(target: Target, text: string, label: string, literal = false): Promise<void> {
    const { owner, flag, keys } = target;
    if (flag.repeatable && !literal && !flag.types.includes("array") && structureIn(text) === "array") {
      if (!flag.freeText) return this.set(target, await readJson(text, label), label);
      if (/^\s*\[\s*["\]]/.test(text))
        throw usageError(
          "{flag} takes one value at a time, so a JSON array is unclear.",
          { flag: label },
          "Give each value on its own, or give the array with --input.",
        );
    }
    const hasKeys = flag.types.includes("object") && (entryOf(flag) || membersOf(flag).length > 0);
    const mayBePair = flag.types.length === 1 && !/^\s*[[{]|^null$/.test(text);
    if (hasKeys && mayBePair) {
      const pair = readPair(text, flag, label);
      const member = { owner, flag: pair.flag, keys: [...keys, pair.flag.property] };
      return this.read(member, pair.text, `${label} ${pair.flag.property}`, true);
    }
    const separator = flag.repeatable && !literal ? flag.schema["x-separator"] : undefined;
    for (const part of separator ? text.split(separator) : [text]) {
      const item = itemAt(flag, this.#slot(target, label).values.length);
      this.add(target, await readChecked(part, item, label), label);
    }
  }

  /** By property. An object of which only members were given is still `Members`. */
  values(): Map<string, unknown> {
    const values = new Map<string, unknown>();
    const parts = new Map<string, Members>();
    for (const slot of this.#slots.values()) {
      const { property } = slot.owner;
      if (slot.keys.length === 0) values.set(property, slotValue(slot));
      else {
        parts.set(property, parts.get(property) ?? new Members());
        parts.get(property)?.set(slot.keys, slotValue(slot), slot.label);
      }
    }
    for (const [property, members] of parts)
      values.set(property, values.has(property) ? members.over(values.get(property)) : members);
    return values;
  }
}
