// The files that input is read from: `--input`, config files and secrets' files.
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Json } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Invocation } from "../declaration/model.ts";
import { parseDocument } from "./json.ts";
import { expandHome } from "./paths.ts";
import { usageError } from "./usage.ts";

function claimStdin(call: Invocation, label: string): void {
  if (!call.claimStdin()) throw usageError("{flag} cannot read stdin: another flag already does.", { flag: label });
}

/** Reads a file, or stdin for `-`. It stops at the limit, because a pipe or a device may never end. */
export async function readSource(call: Invocation, path: string, label: string, shown: string = path): Promise<Buffer> {
  if (path === "-") claimStdin(call, label);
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
      // A config file's other errors name it in place of a flag.
      flag: label === shown ? "--config" : label,
      path: shown,
      reason: (error as NodeJS.ErrnoException).code ?? "",
    });
  }
  if (size <= LIMITS.inputBytes) return Buffer.concat(chunks);
  throw failure("INPUT_TOO_LARGE", "{flag} is over the limit of {limit} MiB.", {
    values: { flag: label, limit: LIMITS.inputBytes / 2 ** 20 },
  });
}

async function readText(call: Invocation, path: string, label: string, shown: string): Promise<string> {
  const bytes = await readSource(call, expandHome(path, label, call.host.env), label, shown);
  const text = legacyHookDecode(bytes);
  if (text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes)))
    throw usageError("{flag} must be UTF-8 text.", { flag: label }, "Save it as UTF-8.");
  return text;
}

export async function readObject(call: Invocation, path: string, label: string): Promise<Record<string, Json>> {
  const { stdinText } = call.host;
  // A character takes at most three bytes, so such a text is within the limit.
  const isAtHand = path === "-" && stdinText !== undefined && stdinText.length * 3 <= LIMITS.inputBytes;
  if (isAtHand) claimStdin(call, label);
  const text = isAtHand ? stdinText : await readText(call, path, label, path);
  const document = parseDocument(text, label, LIMITS.inputDepth);
  if (isObject(document)) return document as Record<string, Json>;
  throw usageError("{flag} must hold one JSON object.", { flag: label });
}

/** Editors end a file with a newline, which is no part of the secret. */
export async function readSecret(call: Invocation, path: string, label: string): Promise<string> {
  // The path is not quoted, because it may be the secret itself, given by mistake.
  return (await readText(call, path, label, "…")).replace(/\r?\n$/, "");
}
