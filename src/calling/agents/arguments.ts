import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import type { Listing } from "./catalog.ts";
import { demand } from "./demand.ts";
import { asMeant } from "./habits.ts";
import { argumentName, type ObjectSchema } from "./schemas.ts";
import { named } from "./text.ts";

export interface Arguments {
  input: Record<string, unknown>;
  controls: { dryRun?: boolean; operationId?: string; limit?: number; cursor?: string };
}

/** A JSON parser has already rounded such an integer, so the value that was meant is lost. */
const wasRounded = (value: number): boolean => Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;

function checkValue(name: string, value: unknown, depth: number): void {
  if (typeof value === "number" && (wasRounded(value) || !Number.isFinite(value))) {
    throw failure("INVALID_ARGUMENTS", "{name} holds a number that JSON cannot carry exactly.", { values: { name } });
  }
  if (typeof value !== "object" || value === null) return;
  if (depth >= LIMITS.inputDepth) {
    const values = { name, levels: LIMITS.inputDepth };
    throw failure("INPUT_TOO_LARGE", "{name} is nested more than {levels} levels deep.", { values });
  }
  for (const part of Object.values(value)) checkValue(name, part, depth + 1);
}

/** Refuses every name that the published schema lacks, which is what keeps secrets and standard flags out of reach. */
export function readObject(published: ObjectSchema, given: unknown): Record<string, unknown> {
  if (!isObject(given)) throw failure("INVALID_ARGUMENTS", "The input must be an object.");
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(published.properties, name));
  if (unknown !== undefined) {
    const names = Object.keys(published.properties).join(", ");
    throw failure("INVALID_ARGUMENTS", "There is no argument {name}.", {
      values: { name: named(unknown), names },
      hint: names ? "The arguments are {names}." : "It takes no arguments.",
    });
  }
  for (const name of Object.keys(given)) checkValue(name, given[name], 1);
  return given;
}

const COUNT = { type: "integer" };
const unlessBlank = (value: unknown): unknown => (value === null || value === "" ? undefined : value);
const isText = (value: unknown): value is string => typeof value === "string" && value !== "" && !value.includes("\0");

function inputOf(command: Listing["command"], given: Arguments["input"]): Arguments["input"] {
  const properties = new Map(
    Object.keys(command.input.properties ?? {}).map((one) => [argumentName(command, one), one]),
  );
  const input = Object.fromEntries(Object.entries(given).map(([name, value]) => [properties.get(name) ?? name, value]));
  return asMeant(input, placeOf(command.input)) as Arguments["input"];
}

/** Parts a model's arguments into the command's input, which the tool validates, and the few options it may set. */
export function readArguments({ command, inputSchema }: Listing, sent: unknown): Arguments {
  const given = readObject(inputSchema, sent);
  if (command.effect !== "read") {
    const { dryRun: rehearsal, operationId: key, ...input } = given;
    const [dryRun, operationId] = [rehearsal ?? undefined, unlessBlank(key)];
    demand(dryRun === undefined || typeof dryRun === "boolean", "dryRun", "true or false");
    const isKey = isText(operationId) && operationId.length <= LIMITS.operationIdLength;
    demand(operationId === undefined || isKey, "operationId", "1 to 255 characters");
    return { input: inputOf(command, input), controls: { dryRun, operationId } };
  }
  if (!command.list) return { input: inputOf(command, given), controls: {} };
  const { limit: size, cursor: place, ...input } = given;
  const [limit, cursor] = [asMeant(unlessBlank(size), placeOf(COUNT)), unlessBlank(place)];
  demand(
    limit === undefined || (typeof limit === "number" && Number.isInteger(limit) && limit > 0),
    "limit",
    "1 or more",
  );
  demand(cursor === undefined || isText(cursor), "cursor", "the nextCursor of an earlier page");
  return { input: inputOf(command, input), controls: { limit, cursor } };
}
