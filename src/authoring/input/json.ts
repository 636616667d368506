import { formatPath } from "../../foundations/codec/errors.ts";
import { JsonError, parseJson } from "../../foundations/codec/parse.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { repeatedKey } from "./repeated-key.ts";
import { usageError } from "./usage.ts";

export function parseDocument(text: string, label: string, maxDepth: number): Json {
  try {
    const document = parseJson(Buffer.from(text), maxDepth);
    const repeated = repeatedKey(text);
    if (repeated === undefined) return document;
    throw new JsonError("syntax", `one object has the key ${formatPath([repeated])} twice`);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.kind !== "depth")
      throw usageError("{flag} is not usable JSON: {reason}", { flag: label, reason: error.message });
    throw failure("INPUT_TOO_LARGE", "{flag} is nested deeper than {limit} levels.", {
      values: { flag: label, limit: LIMITS.inputDepth },
    });
  }
}
