// POST, PUT, PATCH and DELETE become mutations of one step.
import { type Command, type JsonSchema, jsonSchema, type Report } from "../../index.ts";
import { addressOf } from "../http/address.ts";
import { publishedAs } from "./answers.ts";
import type { Blueprint } from "./blueprint.ts";
import { partOf } from "./description.ts";
import type { Input } from "./inputs.ts";
import { type ApiRequest, requestOf } from "./request.ts";
import { changesReadable, read, readerOf } from "./resource.ts";
import { HIDDEN, secretsByName, secretsOfAnswer } from "./secrets.ts";
import { planWrite, type Write } from "./write-plan.ts";
import { apply, check, labelOf, undo, WRITE_ERRORS, type WriteOutcome } from "./write-steps.ts";

interface Facts {
  url: string;
}

const names = (description: string): JsonSchema => ({ type: "array", items: { type: "string" }, description });

const PLAN_FIELDS: Record<string, JsonSchema> = {
  request: {
    type: "object",
    properties: { method: { type: "string" }, url: { type: "string" }, query: {}, headers: {}, body: {} },
    required: ["method", "url"],
  },
  exists: { type: "boolean", description: "Absent if the resource cannot be read" },
  changes: { type: "array", items: { type: "object", properties: { field: { type: "string" }, from: {}, to: {} } } },
  unseen: names("Sent, but not shown by reading"),
  leftOut: names("Not sent, so a PUT may reset them"),
  removes: { description: "What a dry run would delete" },
  undoable: { type: "boolean" },
  status: { type: "integer" },
};

/** Declares the dotted `paths`, so that they can be marked as secrets, and lets every other field through. */
function withFields(schema: JsonSchema, paths: string[][]): JsonSchema {
  const keys = [...new Set(paths.flatMap(([key]) => key ?? []))];
  if (keys.length === 0) return schema;
  const below = (key: string): string[][] => paths.filter(([first]) => first === key).map((path) => path.slice(1));
  const properties = Object.fromEntries(keys.map((key) => [key, withFields({}, below(key))]));
  return { properties: { ...schema.properties, ...properties }, additionalProperties: true };
}

const withoutEmpty = (fields: object): object =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined && Object.keys(value).length > 0),
  );

function shownRequest({ method, query, headers, json, form, multipart, body }: ApiRequest, url: string): object {
  const { accept: _, ...others } = headers;
  return { method, url, ...withoutEmpty({ query, headers: others }), body: json ?? form ?? multipart ?? body };
}

/** The fields that have a value now, and that a PUT may reset because it does not send them. */
function leftOutOf({ request, watch }: Write): string[] {
  const from = watch?.from ?? {};
  const sent = request.json ?? request.form ?? request.multipart ?? {};
  return Object.keys(from).filter((field) => from[field] !== null && !Object.hasOwn(Object(sent), field));
}

function dataOf({ steps, done, facts, preview }: Report<Write, WriteOutcome, Facts>): Record<string, unknown> {
  const { request, watch, reverse } = steps[0] as Write;
  const { from = {}, to = {}, unseen } = watch ?? {};
  const changes = Object.entries(to).map(([field, value]) => ({ field, from: from[field], to: value }));
  const leftOut = leftOutOf(steps[0] as Write);
  const { status, response } = done[0]?.outcome ?? {};
  return {
    request: shownRequest(request, facts.url),
    exists: watch?.existed,
    changes: watch && request.method !== "DELETE" ? changes : undefined,
    ...withoutEmpty({ unseen, leftOut }),
    removes: preview,
    undoable: reverse !== undefined,
    status,
    response,
  };
}

/** `value` is the command's input or the step's outcome. */
function secretsIn(value: unknown, inputs: Input[]): string[] {
  const found = Object.entries(partOf(value)).flatMap(([property, member]) => {
    const input = inputs.find((one) => one.property === property);
    // These may be called `token`, but they name a thing and give no access to it.
    if (input?.parameter?.in === "path" || input?.schema.enum) return [];
    return secretsByName({ [input?.name ?? property]: member });
  });
  const secrets = found.map(({ secret }) => secret).filter((secret) => secret !== HIDDEN);
  // In a form or a query, an object is sent as JSON, which may spell a secret with escapes.
  return secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
}

export function writeCommand(blueprint: Blueprint): Command {
  const { scope, operation, inputs, declaration, answer } = blueprint;
  const secrets = secretsOfAnswer(answer, operation.path);
  const response = withFields(
    publishedAs(answer),
    secrets.map((path) => path.split(".")),
  );
  const deletes = operation.method === "DELETE";
  return scope.mutation({
    ...declaration,
    effect: deletes || (operation.method === "PUT" && changesReadable(operation)) ? "destructive" : "write",
    output: jsonSchema({ type: "object", properties: { ...PLAN_FIELDS, response }, required: ["request", "undoable"] }),
    ...(secrets.length > 0 && { reveals: secrets.map((path) => `response.${path}`) }),
    errors: WRITE_ERRORS,
    paths: [],
    contents: inputs.filter(({ file }) => file).map(({ property }) => property),
    atMostOnce: true,
    secretsIn: (value) => secretsIn(value, inputs),
    async plan(values, ctx) {
      const request = requestOf(operation, inputs, values, ctx);
      const facts: Facts = {
        url: addressOf(ctx, new URL(ctx.server.url), request.path, { params: request.params }).href,
      };
      const reader = readerOf(blueprint, request);
      const reading = reader && (await read(reader, ctx));
      if (reading?.state === "unreadable") {
        const message = "The resource cannot be read ({status}), so the plan is only the request.";
        ctx.warn("STATE_UNREADABLE", ctx.t(message, { status: reading.status }));
      }
      if (!reader || !reading || reading.state === "unreadable") {
        return { steps: [{ format: 1, request } as Write], facts, destructive: deletes };
      }
      const preview = deletes && reading.state === "present" ? reading.value : undefined;
      const write = planWrite(blueprint, values, request, reader, reading);
      return { steps: [write], facts, preview, destructive: deletes || leftOutOf(write).length > 0 };
    },
    check,
    apply: (step: Write, ctx) => apply(operation, step, ctx),
    ...(!deletes && changesReadable(operation) && { undo }),
    label: ({ request }: Write) => labelOf(request),
    result: dataOf,
  });
}
