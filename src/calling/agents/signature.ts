// Schemas in a notation like TypeScript's, which models read well and which takes a fraction of JSON Schema's tokens.
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { authored } from "./text.ts";

type Schema = JsonSchema | boolean | undefined;

const STRUCTURAL =
  /^(type|properties|required|additionalProperties|items|prefixItems|anyOf|oneOf|allOf|enum|const|description|title|\$.*|x-.*)$/;

const json = (value: unknown): string => authored(JSON.stringify(value));
const keyText = (key: string): string => (/^[A-Za-z_]\w*$/.test(key) ? key : json(key));
const grouped = (type: string): string => (/^[^{(]*[|&]|[})] [|&] /.test(type) ? `(${type})` : type);

/** As in TypeScript, a field with no type may hold anything. */
const fieldText = (name: string, type: string): string => (type === "any" ? name : `${name}: ${type}`);

function objectText(schema: JsonSchema, detailed: boolean): string {
  const fields = Object.entries(schema.properties ?? {}).map(([key, field]) =>
    fieldText(`${keyText(key)}${schema.required?.includes(key) ? "" : "?"}`, typeText(field, detailed)),
  );
  const others = schema.additionalProperties;
  if (typeof others === "object") fields.push(`[key]: ${typeText(others, detailed)}`);
  return `{${fields.join(", ")}}`;
}

function bareText(schema: JsonSchema, detailed: boolean): string {
  const each = (schemas: Schema[]): string[] => schemas.map((one) => typeText(one, detailed));
  if (schema.$ref) return authored(schema.$ref.replace(/^#\/\$defs\//, ""));
  if ("const" in schema || schema.enum) return (schema.enum ?? [schema.const]).map(json).join("|");
  const own = [schema.type ?? (schema.properties ? "object" : [])].flat().map((type) => {
    if (type === "object") return objectText(schema, detailed);
    if (type !== "array") return authored(type);
    if (Array.isArray(schema.prefixItems)) return `[${each(schema.prefixItems).join(", ")}]`;
    return `${grouped(typeText(schema.items, detailed))}[]`;
  });
  const parts = [own.join(" | "), each(schema.anyOf ?? schema.oneOf ?? []).join(" | "), ...each(schema.allOf ?? [])];
  return parts.filter(Boolean).join(" & ") || "any";
}

function notesOf(schema: JsonSchema): string[] {
  const stated = Object.entries(schema).filter(
    ([keyword, value]) => !STRUCTURAL.test(keyword) && Math.abs(value as number) !== Number.MAX_SAFE_INTEGER,
  );
  const { minimum, maximum, ...others } = Object.fromEntries(stated);
  const isRange = minimum !== undefined && maximum !== undefined;
  return [
    ...(schema.description ? [authored(schema.description)] : []),
    ...(isRange ? [`${json(minimum)} to ${json(maximum)}`] : []),
    ...(isRange ? Object.entries(others) : stated).map(([keyword, value]) => `${keyText(keyword)} ${json(value)}`),
  ];
}

/** With `detailed`, descriptions and every other keyword follow their type in brackets. */
export function typeText(schema: Schema, detailed: boolean): string {
  if (typeof schema !== "object") return schema === false ? "never" : "any";
  const notes = detailed ? notesOf(schema) : [];
  return bareText(schema, detailed) + (notes.length > 0 ? ` (${notes.join("; ")})` : "");
}

/** A whole schema, with the definitions that it refers to. */
export function schemaText(schema: JsonSchema): string {
  const definitions = Object.entries(schema.$defs ?? {}).map(
    ([name, one]) => `${authored(name)} = ${typeText(one, true)}`,
  );
  return [typeText(schema, true), ...definitions].join("\n  where ");
}
