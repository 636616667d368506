// Reads an input schema as flags.
import { type Flag, flagName } from "../contract/flags.ts";
import type { JsonSchema } from "../contract/manifest.ts";
import { fixedValues } from "../schema/keywords.ts";
import { alternatives } from "../schema/parts.ts";

/** The long flag of an input property, without its dashes. */
export const longName = (property: string, schema: JsonSchema | undefined): string =>
  schema?.["x-long"] ?? flagName(property);

const jsonType = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const typesOf = (schema: JsonSchema): string[] => [schema.type ?? fixedValues(schema)?.map(jsonType) ?? []].flat();
const isNull = (schema: JsonSchema): boolean => schema.type === "null" || schema.const === null;
const isList = (schema: JsonSchema): boolean => typesOf(schema).includes("array");

export function flagFor(property: string, schema: JsonSchema, root: JsonSchema, required = false): Flag {
  const all = alternatives(schema, root);
  const whole = all.filter((option) => !isNull(option));
  const repeated = whole.length > 0 && whole.every(isList);
  const options = whole.flatMap<JsonSchema>((option) => {
    if (!isList(option)) return option;
    const single = typesOf(option).filter((type) => type !== "array" && type !== "null");
    const items = alternatives(option.items, root).filter((item) => !isNull(item));
    return single.length > 0 ? [{ type: single }, ...items] : items;
  });
  const types = [...new Set(options.flatMap(typesOf))].filter((type) => type !== "null");
  const repeatable = whole.some(isList);
  const toggle = !repeatable && types.length === 1 && types[0] === "boolean";
  const literals = [...new Set(options.flatMap((option) => fixedValues(option) ?? []))];
  const open = options.filter((option) => !fixedValues(option));
  return {
    property,
    name: longName(property, schema),
    schema,
    root,
    required: required && schema.default === undefined,
    repeated,
    repeatable,
    nullable: all.some((option) => typesOf(option).includes("null")),
    options,
    types,
    literals,
    choices: !toggle && open.length === 0 ? literals : undefined,
    freeText: open.some((option) => option.type === undefined || typesOf(option).includes("string")),
    toggle,
  };
}

const knownFlags = new WeakMap<JsonSchema, readonly Flag[]>();

export function flagsOf(input: JsonSchema): readonly Flag[] {
  const known = knownFlags.get(input);
  if (known) return known;
  const flags = Object.entries(input.properties ?? {}).map(([property, schema]) =>
    flagFor(property, schema, input, input.required?.includes(property)),
  );
  knownFlags.set(input, flags);
  return flags;
}
