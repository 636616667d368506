import { isUtf8 } from "node:buffer";
import { Fault } from "./errors.ts";
import type { Answer } from "./types.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A number beyond 2^53 would be rounded, and a rounded id names something else. So it becomes a string. */
function withExactNumbers(json: string): string {
  if (!/\d{16}|\d[eE]\+?\d/.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER ? `"${token}"` : token,
  );
}

export function jsonOf<Value>({ bytes, headers }: Answer): Value {
  const type = headers.get("content-type") ?? "unknown";
  if (!isUtf8(bytes)) {
    throw new Fault("HTTP_BAD_RESPONSE", "The answer to {request} is not UTF-8, as JSON must be. Its type is {type}.", {
      values: { type },
      acted: true,
    });
  }
  try {
    return bytes.length === 0 ? (null as Value) : JSON.parse(withExactNumbers(new TextDecoder().decode(bytes)));
  } catch (cause) {
    throw new Fault("HTTP_BAD_RESPONSE", "The answer to {request} is not JSON. Its type is {type}.", {
      values: { type },
      acted: true,
      cause,
    });
  }
}
