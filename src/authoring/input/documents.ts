import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { JsonError, parseJson } from "../../foundations/codec/parse.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Invocation } from "../declaration/model.ts";
import { usageError } from "./usage.ts";

/** Reads a file, or stdin for `-`. It stops at the limit, because a pipe or a device may never end. */
export async function readSource(call: Invocation, path: string, label: string, shown: string = path): Promise<Buffer> {
  if (path === "-" && !call.claimStdin())
    throw usageError("{flag} cannot read stdin: another flag already does.", { flag: label });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? call.host.stdin() : createReadStream(path)) {
      size += chunk.length;
      if (size > LIMITS.inputBytes) break;
      chunks.push(Buffer.from(chunk));
    }
  } catch (error) {
    throw usageError('{flag} cannot read "{path}" ({reason}).', {
      flag: label,
      path: shown,
      reason: (error as NodeJS.ErrnoException).code ?? "",
    });
  }
  if (size <= LIMITS.inputBytes) return Buffer.concat(chunks);
  throw failure("INPUT_TOO_LARGE", "{flag} is over the limit of {limit} MiB.", {
    values: { flag: label, limit: LIMITS.inputBytes / 2 ** 20 },
  });
}

export function parseDocument(bytes: Uint8Array, label: string, maxDepth: number): Json {
  try {
    return parseJson(bytes, maxDepth);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.kind !== "depth")
      throw usageError("{flag} is not usable JSON: {reason}", { flag: label, reason: error.message });
    throw failure("INPUT_TOO_LARGE", "{flag} is nested deeper than {limit} levels.", {
      values: { flag: label, limit: LIMITS.inputDepth },
    });
  }
}

export const isObject = (value: unknown): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export async function readObject(call: Invocation, path: string, label: string): Promise<Record<string, Json>> {
  const document = parseDocument(await readSource(call, path, label), label, LIMITS.inputDepth);
  if (isObject(document)) return document;
  throw usageError("{flag} must hold one JSON object.", { flag: label });
}

/** Editors end a file with a newline, which is no part of the secret. */
export async function readSecret(call: Invocation, path: string, label: string): Promise<string> {
  // The path is not quoted, because it may be the secret itself, given by mistake.
  const bytes = await readSource(call, path, label, "…");
  if (!isUtf8(bytes)) throw usageError("{flag} must be UTF-8 text.", { flag: label });
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, "");
}
