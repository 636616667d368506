// The inputs that make up a request's body.
import { isObject } from "../../foundations/schema/keywords.ts";
import type { JsonSchema } from "../../index.ts";
import { isForm, isJson, isMultipart, type Operation } from "./operation.ts";
import { hasType, schemaOf } from "./schemas.ts";
import { isSecret } from "./secrets.ts";

export interface BodyField {
  name: string;
  /** The keys that lead to it in the body. With no keys, it is the whole body, to which any named fields are then added. */
  place: string[];
  schema: JsonSchema;
  required: boolean;
  secret?: boolean;
  /** It names files to upload. */
  file?: boolean;
}

const FILE: JsonSchema = { type: "string", description: "The file to upload" };
const OTHERS = "The fields that have no flag of their own";

/** The fields of an object, or of every branch of a union of objects. The server judges which go together. */
function fieldsOf(schema: JsonSchema): Record<string, JsonSchema> {
  const branches = (schema.anyOf ?? []).filter(({ type }) => type !== "null");
  if (branches.some((branch) => branch.type && !hasType(branch, "object"))) return schema.properties ?? {};
  const choices = new Map<string, JsonSchema[]>();
  for (const [name, field] of branches.flatMap((branch) => Object.entries(fieldsOf(branch)))) {
    choices.set(name, [...(choices.get(name) ?? []), field]);
  }
  const joined = [...choices].map(([name, anyOf]) => {
    const distinct = [...new Map(anyOf.map((one) => [JSON.stringify({ ...one, description: "" }), one])).values()];
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  return { ...Object.fromEntries(joined), ...schema.properties };
}

/** A secret inside an object becomes an input of its own, so that the rest can still be given as flags. */
function withSecretsApart(field: BodyField): BodyField[] {
  const { name, place, schema } = field;
  if (isSecret(place.at(-1) as string, schema)) return [{ ...field, secret: true }];
  const members = Object.entries(schema.properties ?? {}).flatMap(([key, member]) =>
    withSecretsApart({ name: `${name}_${key}`, place: [...place, key], schema: member, required: false }),
  );
  const secrets = members.filter(({ secret }) => secret);
  if (secrets.length === 0) return [field];
  const plain = members.filter((member) => !member.secret);
  const properties = Object.fromEntries(plain.map((member) => [member.place.at(-1), member.schema]));
  const required = schema.required?.filter((key) => Object.hasOwn(properties, key)) ?? [];
  return [{ ...field, schema: { ...schema, properties, required } }, ...secrets];
}

function asUpload(field: BodyField): BodyField {
  const { format, items, description = FILE.description } = field.schema;
  if (format === "binary") return { ...field, file: true, schema: { ...FILE, description } };
  const holdsFiles = isObject(items) && items.format === "binary";
  return holdsFiles ? { ...field, file: true, schema: { type: "array", items: FILE, description } } : field;
}

export function bodyFieldsOf({ root, body }: Operation): BodyField[] {
  if (!body) return [];
  const { type, required } = body;
  const schema = schemaOf(root, body.schema, "request");
  const whole = { name: "body", place: [], required };
  if (schema.format === "binary" || !(isJson(type) || isForm(type) || isMultipart(type))) {
    const isText = type.startsWith("text/") && schema.format !== "binary";
    return [isText ? { ...whole, schema: { type: "string" } } : { ...whole, name: "file", file: true, schema: FILE }];
  }
  const fields = Object.entries(fieldsOf(schema))
    .map(([name, field]) => ({
      name,
      place: [name],
      schema: field,
      required: required && !!schema.required?.includes(name),
    }))
    .map((field) => (isMultipart(type) ? asUpload(field) : field))
    .flatMap(withSecretsApart);
  if (fields.length === 0) return [{ ...whole, schema: isJson(type) ? schema : { ...schema, type: "object" } }];
  const { additionalProperties } = schema;
  if (!additionalProperties) return fields;
  const others = { type: "object", additionalProperties, description: OTHERS };
  return [{ name: "fields", place: [], required: false, schema: others }, ...fields];
}
