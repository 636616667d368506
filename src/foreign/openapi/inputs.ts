// An operation's parameters and the fields of its body, as the one flat input of its command.
import { flagName, STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import { type Json, type JsonSchema, jsonSchema } from "../../index.ts";
import { type BodyField, bodyFieldsOf } from "./body-fields.ts";
import { partOf, resolve } from "./description.ts";
import type { Operation, Parameter } from "./operation.ts";
import { hasType, noteOf, schemaOf } from "./schemas.ts";
import { isSecret } from "./secrets.ts";

export interface Input extends BodyField {
  /** Its name in the command's input. This is `name`, unless another flag has that already. */
  property: string;
  /** Absent for a part of the body. */
  parameter?: Parameter;
}

export type Values = Record<string, Json | undefined>;

const TAKEN = [
  ...STANDARD_FLAGS.map(({ name }) => name).filter((name) => name !== "version"),
  ...["server", "token", "token-file", "profile"],
];
/** The request itself decides these. */
const OWN_HEADERS = /^(?:accept|content-type|content-length|authorization|host|connection|transfer-encoding)$/i;

function fieldOf({ root }: Operation, parameter: Parameter): Omit<Input, "property"> {
  const source = parameter.schema ?? partOf(Object.values(partOf(parameter.content))[0]).schema ?? { type: "string" };
  const { default: fallback, description, format } = resolve(root, source);
  const schema: JsonSchema = {
    ...schemaOf(root, source, "request"),
    ...noteOf(parameter.description ?? description, fallback),
  };
  const secret = parameter.in !== "path" && isSecret(parameter.name, schema);
  // A number beyond 2^53 can only be carried as a string.
  if (schema.type === "integer" && format === "int64" && parameter.in === "path") {
    Object.assign(schema, { type: ["integer", "string"], pattern: "^-?\\d{16,}$" });
  }
  // A required parameter with a default, such as the API's version, is one that the server will not supply.
  const isSupplied = parameter.required === true && parameter.in !== "path" && !secret;
  const supplied = fallback ?? (schema.enum?.length === 1 ? schema.enum[0] : undefined);
  if (isSupplied && typeof supplied !== "object" && supplied !== undefined) schema.default = supplied as Json;
  const required = parameter.required === true && schema.default === undefined;
  return { name: parameter.name, place: [], parameter, schema, required, secret };
}

/** `omitted` picks out the parameters that get no flag, because the credential or a list's paging supplies them. */
export function inputsOf(operation: Operation, omitted: (parameter: Parameter) => boolean): Input[] {
  const parameters = operation.parameters.filter(
    (parameter) => !omitted(parameter) && !(parameter.in === "header" && OWN_HEADERS.test(parameter.name)),
  );
  const fields: Omit<Input, "property">[] = [
    ...parameters.map((parameter) => fieldOf(operation, parameter)),
    ...bodyFieldsOf(operation),
  ];
  const taken = new Set(TAKEN);
  return fields.map((field) => {
    const flagsFor = (property: string): string[] => [
      flagName(property),
      ...(field.secret ? [`${flagName(property)}-file`] : []),
    ];
    const own = field.name.replace(/[^\p{L}\d_-]+/gu, "_").replace(/^[_-]+|[_-]+$/g, "") || "value";
    const qualified = `${field.parameter?.in ?? "body"}_${own}`;
    let property = own in Object.prototype ? qualified : own;
    for (let count = 1; flagsFor(property).some((flag) => taken.has(flag)); count++) {
      property = count === 1 ? qualified : `${qualified}_${count}`;
    }
    for (const flag of flagsFor(property)) taken.add(flag);
    return { ...field, property };
  });
}

/** When a required switch or list is left out, the parser assumes false or empty. Sending that could erase data. */
const isAssumed = (schema: JsonSchema): boolean =>
  hasType(schema, "boolean") || hasType(schema, "array") || (schema.anyOf?.some(isAssumed) ?? false);

export const missingIn = (inputs: Input[], values: Values): Input | undefined =>
  inputs.find(({ required, property }) => required && values[property] === undefined);

function propertyOf({ schema, secret, file, required, property }: Input, command: string): JsonSchema {
  // The prefix keeps a description from choosing a name such as AWS_SECRET_ACCESS_KEY.
  const variable = `SOBRE_${command}_${flagName(property)}`.toUpperCase().replace(/\W/g, "_");
  return {
    ...schema,
    ...(required && isAssumed(schema) && { description: `Required. ${schema.description ?? ""}`.trim() }),
    ...(secret && { "x-secret": true, "x-env": variable }),
    ...(file && { "x-path": true }),
  };
}

export interface InputDeclaration {
  input: ReturnType<typeof jsonSchema<Values>>;
  positional: string[];
}

/** `command` is the tool's name and the command's path. */
export function declareInputs(inputs: Input[], command: string): InputDeclaration {
  const properties = Object.fromEntries(inputs.map((input) => [input.property, propertyOf(input, command)]));
  const required = inputs.filter((input) => input.required && !isAssumed(input.schema));
  const inPath = inputs.filter(({ parameter, schema }) => parameter?.in === "path" && !isAssumed(schema));
  return {
    input: jsonSchema<Values>({ type: "object", properties, required: required.map(({ property }) => property) }),
    positional: inPath.map(({ property }) => property),
  };
}
