// A command's input and controls, from an HTTP request.
import { JsonError, parseJson } from "../../foundations/codec/parse.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { demand } from "../agents/demand.ts";
import { excerpt } from "../client/results.ts";
import type { Controls, Order } from "../gateway/order.ts";

interface Parameter extends JsonSchema {
  type: "string" | "integer" | "boolean";
  description: string;
}

const FOR_ALL: Record<string, Parameter> = {
  fields: { type: "string", description: "Keep only these fields, such as a,b.c" },
  schemaVersion: { type: "string", description: "Answer in this version, or refuse" },
};
const FOR_LISTS: Record<string, Parameter> = {
  limit: { type: "integer", minimum: 1, description: "How many items to return" },
  cursor: { type: "string", description: "The meta.nextCursor of an earlier page" },
  ...FOR_ALL,
};
const FOR_EFFECTS: Record<string, Parameter> = {
  dryRun: { type: "boolean", description: "Give the plan and change nothing" },
  expectPlan: { type: "string", description: "Go on only if this is still the plan's digest" },
  operationId: { type: "string", description: "The same as the Idempotency-Key header" },
  ...FOR_ALL,
};

/** The query parameters that a command takes. */
export const parametersOf = ({ effect, list }: CommandManifest): Record<string, Parameter> =>
  effect !== "read" ? FOR_EFFECTS : list ? FOR_LISTS : FOR_ALL;

export function readJson(body: Buffer, depth: number = LIMITS.inputDepth): unknown {
  try {
    return body.length === 0 ? {} : parseJson(body, depth);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    const code = error.kind === "depth" ? "INPUT_TOO_LARGE" : "INVALID_ARGUMENTS";
    throw failure(code, "The body cannot be read as JSON: {problem}.", { values: { problem: error.message } });
  }
}

function readValue(name: string, { type }: Parameter, given: unknown): unknown {
  const text = typeof given === "object" ? `${name === "fields" ? given : ""}` : `${given}`;
  if (type === "boolean") {
    demand(text === "true" || text === "false", name, "true or false");
    return text === "true";
  }
  if (type === "integer") {
    demand(/^(?:[1-9]\d{0,14}|all)$/.test(text), name, "1 or more");
    return text === "all" ? text : Number(text);
  }
  demand(text !== "" && !text.includes("\0"), name, "text that is not empty");
  return name === "fields" ? text.split(",") : text;
}

/** A control may also stand in the body, as it does among a model's arguments. */
export function readOrder(
  command: CommandManifest,
  body: Buffer,
  query: string,
  key: string | undefined,
): Pick<Order, "input" | "controls"> {
  const input = readJson(body);
  demand(isObject(input), "The body", "one JSON object");
  const parameters = parametersOf(command);
  const given: [string, unknown][] = query ? [...new URLSearchParams(query)] : [];
  for (const name in parameters) {
    if (!Object.hasOwn(input, name) || Object.hasOwn(command.input.properties ?? {}, name)) continue;
    if (input[name] !== null) given.push([name, input[name]]);
    delete input[name];
  }
  // The header is a quoted string by its specification, and a bare one in most clients.
  if (key !== undefined && command.effect !== "read") given.push(["operationId", key.replace(/^"(.*)"$/, "$1")]);

  const controls: Record<string, unknown> = {};
  for (const [name, text] of given) {
    if (!Object.hasOwn(parameters, name)) {
      throw failure("INVALID_ARGUMENTS", "There is no query parameter {name}.", {
        values: { name: excerpt(name), names: Object.keys(parameters).join(", ") },
        hint: "The input goes in the JSON body. The query parameters are {names}.",
      });
    }
    const value = readValue(name, parameters[name] as Parameter, text);
    demand(`${controls[name] ?? value}` === `${value}`, name, "given once");
    controls[name] = value;
  }
  return { input, controls: controls as Controls };
}
