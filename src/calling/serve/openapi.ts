// The OpenAPI 3.1 document of the commands that one caller is offered.

import { HTTP } from "../../foundations/contract/http.ts";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import { mapSchemas } from "../../foundations/schema/tree.ts";
import { toolName } from "../agents/catalog.ts";
import type { Offer } from "../gateway/backend.ts";
import { isUsersOwn } from "../gateway/marks.ts";
import { parametersOf } from "./parameters.ts";

const SCHEMAS = "#/components/schemas/";
const string = { type: "string" };
const ref = (name: string): JsonSchema => ({ $ref: SCHEMAS + name });

function envelope(ok: boolean, data: JsonSchema): JsonSchema {
  const properties = {
    schemaVersion: string,
    operation: string,
    ok: { type: "boolean", const: ok },
    data,
    error: ok ? { type: "null" } : ref("EnvelopeError"),
    warnings: { type: "array", items: string },
  };
  return { type: "object", properties: { ...properties, meta: ref("Meta") }, required: Object.keys(properties) };
}

const COMMON = {
  Meta: {
    type: "object",
    properties: { operationId: string, planDigest: string, replayed: { type: "boolean" }, nextCursor: string },
  },
  EnvelopeError: {
    type: "object",
    properties: {
      ...{ code: string, message: string, retryable: { type: "boolean" } },
      ...{ hint: string, details: {}, retryAfterMs: { type: "integer" } },
    },
    required: ["code", "message", "retryable"],
  },
  Failure: envelope(false, {}),
};

/** A command's schema and its definitions as components, since `#` now means the whole document. */
function componentsOf(name: string, root: JsonSchema): Record<string, JsonSchema> {
  const nameOf = (definition: string): string => `${name}_${toolName(definition)}`;
  const { $defs = {}, ...moved } = mapSchemas(root, ({ $schema: _, $id: __, ...schema }) => {
    const [, definition, rest = ""] = /^#(?:\/\$defs\/([^/]+))?(\/.*)?$/.exec(schema.$ref ?? "") ?? [];
    if (!schema.$ref?.startsWith("#")) return schema;
    return { ...schema, $ref: SCHEMAS + (definition ? nameOf(decodeURIComponent(definition)) : name) + rest };
  });
  const definitions = Object.entries($defs).map(([definition, schema]) => [nameOf(definition), schema]);
  return { [name]: moved, ...Object.fromEntries(definitions) };
}

/** A caller gives no secret, and need not give what has a default or a variable. */
function bodyOf(input: JsonSchema): JsonSchema {
  const open = Object.entries(input.properties ?? {}).filter(
    ([, schema]) => !isUsersOwn(schema) && !holdsMark(schema, input, "x-secret"),
  );
  const needed = open.filter(
    ([name, one]) => input.required?.includes(name) && one.default === undefined && !one["x-env"],
  );
  return input.properties
    ? { ...input, properties: Object.fromEntries(open), required: needed.map(([name]) => name) }
    : input;
}

const response = (description: string, schema: JsonSchema): object => ({
  description,
  content: { "application/json": { schema } },
});
const FAILURES = {
  202: response("The work goes on, or its plan waits for approval. Location names its job.", ref("Failure")),
  default: response("The call failed. Decide on error.code.", ref("Failure")),
};

function operationOf(name: string, tool: string, command: CommandManifest): object {
  const query = Object.entries(parametersOf(command))
    .filter(([parameter]) => parameter !== "operationId")
    .map(([name, { description, ...schema }]) => ({ name, in: "query", description, schema }));
  const key = {
    name: "Idempotency-Key",
    in: "header",
    description: "The same key never applies twice.",
    schema: string,
  };
  const success = `The result. With Accept: ${HTTP.ndjson}, the events instead.`;
  return {
    operationId: name,
    tags: [tool],
    summary: command.summary,
    description: command.description,
    deprecated: command.deprecated === undefined ? undefined : true,
    "x-effect": command.effect,
    parameters: command.effect === "read" ? query : [...query, key],
    requestBody: { required: true, content: { "application/json": { schema: ref(`${name}_input`) } } },
    responses: { 200: response(success, envelope(true, ref(`${name}_data`))), ...FAILURES },
  };
}

const job = (operationId: string, summary: string): object => ({
  operationId,
  tags: ["jobs"],
  summary,
  parameters: [{ name: "id", in: "path", required: true, schema: string }],
  responses: { 200: response("The result of the work.", envelope(true, {})), ...FAILURES },
});

export const routeOf = ({ backend, command }: Offer): string =>
  `/${[backend.manifest.name, ...command.path].map(encodeURIComponent).join("/")}`;

export function openApiOf(offers: readonly Offer[], version: string, base: string): object {
  const names = new Set(["jobs_get", "jobs_cancel"]);
  const schemas: Record<string, JsonSchema> = { ...COMMON };
  const paths: Record<string, object> = {};
  for (const offer of offers) {
    const { command, backend } = offer;
    const name = toolName(command.operation, names);
    names.add(name);
    Object.assign(
      schemas,
      componentsOf(`${name}_input`, bodyOf(command.input)),
      componentsOf(`${name}_data`, command.output),
    );
    paths[routeOf(offer)] = { post: operationOf(name, backend.manifest.name, command) };
  }
  paths["/jobs/{id}"] = { get: job("jobs_get", "Look up some work"), delete: job("jobs_cancel", "Cancel some work") };
  return {
    openapi: "3.1.0",
    info: { title: "Sobre gateway", version },
    servers: [{ url: base || "/" }],
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
