import type { Envelope, Truncation } from "../../foundations/contract/envelope.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { mapSchemas } from "../../foundations/schema/tree.ts";
import { head } from "../evidence/excerpts.ts";
import { largestThatFits, TOO_LARGE, type Weighed } from "../evidence/fit.ts";

/** A string that is no longer than this is never cut. */
export const SHORTEST_CUT = 64;
/** No character of a string, once escaped, takes more bytes than this. */
const MOST_BYTES_A_CHARACTER = 6;
/** A number takes up to 25 bytes, and then a comma. */
const NUMBER_WEIGHT = 5;

/** Counts characters and parts, which bounds the JSON's length. It stops past `limit`, so a huge result costs little. */
function weightOf(value: unknown, limit: number): number {
  if (typeof value === "string") return value.length + 1;
  if (typeof value !== "object" || value === null) return typeof value === "number" ? NUMBER_WEIGHT : 1;
  let weight = 1;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && weight <= limit; index++)
      weight += weightOf(value[index], limit - weight);
    return weight;
  }
  for (const key in value) {
    weight += key.length + 1 + weightOf((value as Record<string, unknown>)[key], limit - weight);
    if (weight > limit) break;
  }
  return weight;
}

function weighed(envelope: Envelope, limit: number): Weighed<Envelope> {
  const load = Buffer.byteLength(JSON.stringify(envelope)) / limit;
  return { value: load <= 1 ? envelope : undefined, load };
}

function requiredNames(output: JsonSchema): Set<string> {
  const names = new Set<string>();
  mapSchemas(output, (schema) => {
    for (const name of schema.required ?? []) names.add(name);
    return schema;
  });
  return names;
}

/** The envelope with at most `size` items in each list. */
function cutTo(envelope: Envelope, size: number, required: Set<string>, limit: number): Weighed<Envelope> {
  const truncated = new Map(envelope.meta?.truncated?.map((cut) => [cut.path, cut]));
  let left = 2 * limit;
  const note = (path: string, kept: number, total: number): void => {
    if (kept < total) truncated.set(path, { path, kept, total: truncated.get(path)?.total ?? total });
  };
  const text = (value: string, path: string): string => {
    const kept = value.length > SHORTEST_CUT + size * 16 ? head(value, SHORTEST_CUT + size * 16) : value;
    note(path, kept.length, value.length);
    left -= kept.length;
    return kept;
  };
  const cut = (value: unknown, path: string): unknown => {
    if (--left < 0 || value === null) return null;
    if (typeof value !== "object") return typeof value === "string" ? text(value, path) : value;
    if (Array.isArray(value)) {
      note(path, size, value.length);
      return value.slice(0, size).map((item, index) => cut(item, `${path}.${index}`));
    }
    const keys = Object.keys(value);
    const kept = keys.filter((key, index) => index < Math.max(size, 32) || required.has(key));
    note(path, kept.length, keys.length);
    return Object.fromEntries(kept.map((key) => [key, cut((value as Record<string, unknown>)[key], `${path}.${key}`)]));
  };

  const { error, meta } = envelope;
  const smaller = {
    ...envelope,
    data: cut(envelope.data, "data"),
    error: error && { ...(cut(error, "error") as object), code: error.code },
    warnings: cut(envelope.warnings, "warnings"),
  };
  const suggestions = meta?.suggestions && cut(meta.suggestions, "meta.suggestions");
  const whole = {
    ...smaller,
    meta: { ...meta, ...(suggestions ? { suggestions } : {}), truncated: [...truncated.values()] },
  };
  return left < 0 ? TOO_LARGE : weighed(whole as Envelope, limit);
}

/** Keeps what a caller acts on, when not even the data's required fields fit. */
function withoutData(envelope: Envelope): Envelope {
  const { schemaVersion, operation, ok, error, warnings } = envelope;
  const { operationId, replayed } = envelope.meta ?? {};
  const truncated: Truncation[] = [{ path: "data", kept: 0, total: 1 }];
  if (warnings.length > 0) truncated.push({ path: "warnings", kept: 0, total: warnings.length });
  const brief = error && { code: error.code, message: head(error.message, SHORTEST_CUT), retryable: error.retryable };
  const meta = { operationId, replayed, truncated };
  return { schemaVersion, operation, ok, data: null, error: brief, warnings: [], meta } as Envelope;
}

/** The envelope within `limit` bytes of JSON. `meta.truncated` names each list, string and object that was cut. */
export function boundedEnvelope(envelope: Envelope, output: JsonSchema, limit: number): Envelope {
  const weight = weightOf(envelope, limit * NUMBER_WEIGHT);
  if (weight * MOST_BYTES_A_CHARACTER <= limit) return envelope;
  if (weight <= limit * NUMBER_WEIGHT && weighed(envelope, limit).value) return envelope;
  const required = requiredNames(output);
  const attempt = (size: number): Weighed<Envelope> => cutTo(envelope, size, required, limit);
  return largestThatFits(limit, attempt) ?? attempt(0).value ?? withoutData(envelope);
}
