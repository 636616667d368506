import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { fixedValues, isObject, type Subschema } from "../../../foundations/schema/keywords.ts";
import { targetOf } from "../../../foundations/schema/references.ts";
import { constraintsOf, IN_PLACE_KEYWORDS, isWellFormed } from "../schema/keywords.ts";
import { type Both, both } from "./judge.ts";

const isOnly = (schema: JsonSchema, keyword: string): boolean => constraintsOf(schema).join() === keyword;

/** The members of a union, or of a schema that is a union of one. Undefined if they are not plainly separate. */
function membersOf(document: Subschema, root: Subschema): JsonSchema[] | undefined {
  const members: JsonSchema[] = [];
  const pending = new Set([root]);
  for (const schema of pending) {
    if (!isObject(schema) || !isWellFormed(schema)) return undefined;
    const union = ["anyOf", "oneOf"].find((keyword) => isOnly(schema, keyword));
    if (union || isOnly(schema, "$ref")) {
      for (const branch of union ? (schema[union] as Subschema[]) : [targetOf(schema, document) ?? true]) {
        // A branch that comes twice changes what `oneOf` accepts.
        if (pending.has(branch)) return undefined;
        pending.add(branch);
      }
    } else if (schema.const !== undefined || schema.enum) members.push(schema);
    else if (!schema.type || schema.nullable || IN_PLACE_KEYWORDS.some((keyword) => keyword in schema)) {
      return undefined;
    } else members.push(...[schema.type].flat().map((type) => (type === schema.type ? schema : { ...schema, type })));
  }
  return members;
}

function tagValue(member: JsonSchema, name: string): string | undefined {
  const field = member.required?.includes(name) ? member.properties?.[name] : undefined;
  const values = isObject(field) ? fixedValues(field) : undefined;
  return values?.length === 1 && typeof values[0] !== "object" ? JSON.stringify(values[0]) : undefined;
}

interface Variants {
  /** The objects and arrays that both versions have. The label of an object shows its tag, if it needs one. */
  paired: [label: string, Both<JsonSchema>][];
  unpaired: Both<JsonSchema[]>;
}

/** Matches the members of two unions by type and tag field. Undefined if two members of one cannot be told apart. */
export function variantsOf(documents: Both<Subschema>, schemas: Both<Subschema>): Variants | undefined {
  const [before, after] = both(schemas, (schema, side) => membersOf(documents[side], schema));
  if (!before || !after) return undefined;
  const unions: Both<JsonSchema[]> = [before, after];
  if (unions.flat().some((member) => fixedValues(member)?.some((value) => typeof value === "object" && value))) {
    return undefined;
  }
  const objects = both(unions, (members) => members.filter((member) => member.type === "object"));
  const arrays = both(unions, (members) => members.filter((member) => member.type === "array"));
  const needsTag = objects.some((members) => members.length > 1);
  const isTag = (name: string): boolean =>
    objects.every(
      (members) => new Set([undefined, ...members.map((one) => tagValue(one, name))]).size > members.length,
    );
  const tag = needsTag ? objects.flat()[0]?.required?.find(isTag) : undefined;
  if ((needsTag && tag === undefined) || arrays.some((members) => members.length > 1)) return undefined;

  const labelOf = (member: JsonSchema): string => (tag === undefined ? "" : `(${tag}=${tagValue(member, tag)})`);
  const later = new Map(objects[1].map((member) => [labelOf(member), member]));
  const candidates = objects[0].map((member) => [labelOf(member), member, later.get(labelOf(member))] as const);
  const paired: Variants["paired"] = [];
  for (const [label, was, is] of [...candidates, ["", arrays[0][0], arrays[1][0]] as const]) {
    if (was && is) paired.push([label, [was, is]]);
  }
  const taken = new Set(paired.flatMap(([, pair]) => pair));
  return { paired, unpaired: both(unions, (members) => members.filter((member) => !taken.has(member))) };
}
