import type { JsonSchema } from "../contract/manifest.ts";
import { UnknownFieldError } from "./errors.ts";
import { isObject, resolve } from "./keywords.ts";

export { UnknownFieldError } from "./errors.ts";

/** Rules about an object as a whole, which a part of it need not keep. */
const WHOLE = /^(?:additionalProperties|patternProperties|propertyNames|m..Properties|dependen.*|uniqueItems|default)$/;

/** The schema of a value that keeps only the dotted `paths`. Arrays take no step: `moves.to`. */
export function pickFields(json: JsonSchema, paths: readonly string[]): JsonSchema {
  const known = new Set<string>();
  const found = new Set<string>();

  /** `wanted` are paths from `node`, which lies at `above`. */
  function pick(node: JsonSchema, wanted: string[], above: string, inside: unknown[]): JsonSchema {
    if (!isObject(node) || inside.includes(node)) return node;
    const within = (part: JsonSchema): JsonSchema => pick(part, wanted, above, [...inside, node]);
    const { $ref, oneOf, ...own } = node;
    const copy: JsonSchema = Object.fromEntries(Object.entries(own).filter(([key]) => !WHOLE.test(key)));
    // Without the fields that told them apart, several alternatives may fit.
    if (oneOf) copy.anyOf = oneOf;
    if ($ref !== undefined) copy.allOf = [...(copy.allOf ?? []), resolve(json, $ref) as JsonSchema];
    for (const key of ["anyOf", "allOf", "prefixItems", "items"]) {
      const value = copy[key] as JsonSchema | JsonSchema[] | undefined;
      if (value !== undefined) copy[key] = Array.isArray(value) ? value.map(within) : within(value);
    }
    if (!node.properties && ![node.type].flat().includes("object")) return copy;

    const members = new Map(Object.entries(node.properties ?? {}));
    for (const name of members.keys()) known.add(above + name);
    if (isObject(node.additionalProperties)) {
      for (const name of wanted.map((path) => path.split(".")[0] as string)) {
        if (!members.has(name)) members.set(name, node.additionalProperties);
      }
    }
    const kept = [...members].flatMap(([name, member]): [string, JsonSchema][] => {
      const deeper = wanted.filter((path) => path.startsWith(`${name}.`)).map((path) => path.slice(name.length + 1));
      const part = deeper.length > 0 ? pick(member, deeper, `${above}${name}.`, []) : undefined;
      if (!wanted.includes(name)) return part ? [[name, part]] : [];
      found.add(above + name);
      return [[name, member]];
    });
    copy.properties = Object.fromEntries(kept);
    if (node.required) copy.required = node.required.filter((name) => kept.some(([key]) => key === name));
    return copy;
  }

  const picked = pick(json, [...paths], "", []);
  const unknown = paths.find((path) => !found.has(path));
  if (unknown !== undefined) throw new UnknownFieldError(unknown, [...known]);
  return keepRootReferences(picked, json);
}

/** A kept field that refers to the root still means the whole of it. */
function keepRootReferences(picked: JsonSchema, whole: JsonSchema): JsonSchema {
  if (!JSON.stringify(picked).includes('"$ref":"#"')) return picked;
  const { $defs, ...root } = whole;
  const text = JSON.stringify({ ...picked, $defs: { ...$defs, "whole-value": root } });
  return JSON.parse(text.replaceAll('"$ref":"#"', '"$ref":"#/$defs/whole-value"'));
}
