import type { JsonSchema } from "../contract/manifest.ts";
import { isLimiting, isObject } from "../schema/keywords.ts";
import { targetOf } from "../schema/references.ts";
import { movedTo } from "../schema/tree.ts";
import { UnknownFieldError } from "./errors.ts";
import { IS_PARTIAL } from "./source.ts";

export { UnknownFieldError } from "./errors.ts";

/** Rules about an object as a whole, which a part of it need not keep. */
const WHOLE = /^(?:additionalProperties|patternProperties|propertyNames|m..Properties|dependen.*|uniqueItems|default)$/;

/** A field that may be anything may hold any name. A whole result must say so, with `additionalProperties` alone. */
function takesAnyName({ additionalProperties, ...node }: JsonSchema, isField: boolean): boolean {
  const saysSo = additionalProperties === true || (isField && additionalProperties === undefined);
  return saysSo && !node["x-secret"] && !Object.keys(node).some(isLimiting);
}

/** The schema of a value that keeps only the dotted `paths`. Arrays take no step: `moves.to`. */
export function pickFields(json: JsonSchema, paths: readonly string[]): JsonSchema {
  const known = new Set<string>();
  const found = new Set<string>();

  /** `wanted` are paths from `node`, which lies at `above`. */
  function pick(node: JsonSchema, wanted: string[], above: string, inside: unknown[]): JsonSchema {
    if (!isObject(node) || inside.includes(node)) return node;
    if (takesAnyName(node, above !== "")) {
      const record = { properties: {}, additionalProperties: {} };
      return pick({ ...node, ...record, items: record }, wanted, above, inside);
    }
    const within = (part: JsonSchema): JsonSchema => pick(part, wanted, above, [...inside, node]);
    const { $ref, oneOf, ...own } = node;
    const copy: JsonSchema = Object.fromEntries(Object.entries(own).filter(([key]) => !WHOLE.test(key)));
    // Without the fields that told them apart, several alternatives may fit.
    if (oneOf) copy.anyOf = oneOf;
    if ($ref !== undefined) {
      const target = (targetOf(node, json) ?? { "x-secret": true }) as JsonSchema;
      // Code is generated for a union of one, and not for `allOf`.
      if (copy.anyOf) copy.allOf = [...(copy.allOf ?? []), target];
      else copy.anyOf = [target];
    }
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
  return { ...keepReferences(picked, json), [IS_PARTIAL]: true };
}

/** A kept field that refers to the root, or to a field that was left out, still means the whole of it. */
function keepReferences(picked: JsonSchema, whole: JsonSchema): JsonSchema {
  const { $defs, ...root } = whole;
  const all = { ...picked, $defs: { ...$defs, "whole-value": root } };
  const moved = movedTo("#/$defs/whole-value", all);
  return JSON.stringify(moved) === JSON.stringify(all) ? picked : moved;
}
