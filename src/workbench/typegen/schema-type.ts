import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { fixedValues, isObject, itemsOf, type Subschema } from "../../foundations/schema/keywords.ts";
import { targetOf } from "../../foundations/schema/references.ts";
import { fieldsOf } from "../diff/manifest/outline.ts";
import { isWellFormed } from "../diff/schema/keywords.ts";
import { block, comment, literal, member, type Names } from "./spelling.ts";

/** A type's text. `joined` is set if it needs brackets before it can be a part of another. */
interface Type {
  text: string;
  joined?: boolean;
}

const UNKNOWN: Type = { text: "unknown" };
const NEVER: Type = { text: "never" };
const bracketed = (type: Type): string => (type.joined ? `(${type.text})` : type.text);

function join(types: Type[], operator: "|" | "&"): Type {
  const [neutral, absorbing] = operator === "|" ? [NEVER, UNKNOWN] : [UNKNOWN, NEVER];
  const distinct = [...new Map(types.map((type) => [type.text, type])).values()].filter((type) => type !== neutral);
  if (distinct.includes(absorbing)) return absorbing;
  if (distinct.length < 2) return distinct[0] ?? neutral;
  return { text: distinct.map(bracketed).join(` ${operator} `), joined: true };
}

const union = <Part>(parts: readonly Part[], typeOf: (part: Part) => Type): Type => join(parts.map(typeOf), "|");

/** Declares the type `name` for a schema, and one more for each definition that it refers to. */
export function declareTypes(name: string, root: JsonSchema, role: "input" | "output", names: Names): string[] {
  const declared = new Map<Subschema, string>([[root, name]]);

  function reference(schema: JsonSchema): Type {
    const target = targetOf(schema, root);
    if (target === undefined) return UNKNOWN;
    const text = declared.get(target) ?? names.take(name, schema.$ref?.split("/").at(-1) ?? "");
    declared.set(target, text);
    return { text };
  }

  function array(schema: JsonSchema): Type {
    const { leading, rest: others } = itemsOf(schema);
    const rest = typeOf(others);
    const slots = leading.map((item, index) => bracketed(typeOf(item)) + (index < Number(schema.minItems) ? "" : "?"));
    const isFull = rest === NEVER || leading.length >= Number(schema.maxItems);
    const list = `${bracketed(rest)}[]`;
    const text = leading.length === 0 ? list : `[${[...slots, ...(isFull ? [] : [`...${list}`])].join(", ")}]`;
    return role === "input" ? { text: `readonly ${text}`, joined: true } : { text };
  }

  function object(schema: JsonSchema): Type {
    const required = new Set(schema.required);
    const { properties = {}, additionalProperties, patternProperties } = schema;
    const lines = [...fieldsOf([schema])].flatMap(([key, [own]]) => {
      // A name that only `required` lists is an additional property, unless a pattern may claim it.
      const field = Object.hasOwn(properties, key) || patternProperties ? own : additionalProperties;
      const notes: JsonSchema = isObject(field) ? field : {};
      // The tool fills in a default, and reads a variable, by itself.
      const isSupplied = role === "input" && (notes.default !== undefined || notes["x-env"] !== undefined);
      const line = `${member(key)}${required.has(key) && !isSupplied ? "" : "?"}: ${typeOf(field).text};`;
      return [...comment(notes.description, notes.deprecated === true), line];
    });
    const extras = [
      additionalProperties ?? false,
      ...Object.values((patternProperties ?? {}) as Record<string, Subschema>),
    ];
    let extra = union(extras, typeOf);
    // An index signature must cover the named fields too.
    if (lines.length > 0) return { text: block(extra === NEVER ? lines : [...lines, "[key: string]: unknown;"]) };
    const isCombined = ["$ref", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in schema);
    if (extra === NEVER && isCombined) return { text: "object" };
    if (extra === NEVER && additionalProperties !== false && (role === "output" || schema !== root)) extra = UNKNOWN;
    return { text: `{ [key: string]: ${extra.text} }` };
  }

  function ofType(schema: JsonSchema, type: string): Type {
    if (type === "array") return array(schema);
    if (type === "object") return object(schema);
    return { text: type === "integer" ? "number" : type };
  }

  function typeOf(schema: Subschema | undefined): Type {
    if (schema === false) return NEVER;
    // From here on, `type` holds only the seven names of JSON Schema.
    if (!isObject(schema) || !isWellFormed(schema)) return UNKNOWN;
    if (role === "output" && schema["x-secret"]) return { text: "string" };
    const values = fixedValues(schema);
    if (values) return union(values, (value) => ({ text: literal(value) }));
    const describesObject = schema.properties !== undefined || (schema === root && role === "input");
    const types = [schema.type ?? (describesObject ? "object" : [])].flat();
    const parts = [
      types.length > 0 ? union(types, (type) => ofType(schema, type)) : UNKNOWN,
      reference(schema),
      ...(schema.allOf ?? []).map(typeOf),
      ...[schema.anyOf, schema.oneOf].map((branches) => (branches ? union(branches, typeOf) : UNKNOWN)),
    ];
    return join(parts, "&");
  }

  const declarations: string[] = [];
  for (const [schema, typeName] of declared) declarations.push(`export type ${typeName} = ${typeOf(schema).text};`);
  return declarations;
}
