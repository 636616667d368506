import type { Json } from "../contract/envelope.ts";
import { formatPath, JsonError, type Step } from "./errors.ts";

export { JsonError } from "./errors.ts";

let decoder: InstanceType<typeof TextDecoder> | undefined;

/** Reads one JSON document, with or without a BOM. Lone surrogates become U+FFFD. Messages never quote the text. */
export function parseJson(bytes: Uint8Array, maxDepth: number): Json {
  const { roundedAt, hasSurrogates } = survey(bytes, maxDepth);
  const value = parseText(decode(bytes));
  if (roundedAt !== undefined) {
    const path = formatPath(pathAt(bytes, roundedAt));
    throw new JsonError("number", `${path || "the value"} is a number that would be rounded; send it as a string`);
  }
  return hasSurrogates ? repair(value) : value;
}

function decode(bytes: Uint8Array): string {
  decoder ??= new TextDecoder("utf-8", { fatal: true });
  try {
    return decoder.decode(bytes);
  } catch {
    const isUtf16 = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
    throw new JsonError("encoding", isUtf16 ? "the text is UTF-16; save it as UTF-8" : "the text is not valid UTF-8");
  }
}

function parseText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new JsonError("syntax", explain((error as Error).message, text));
  }
}

/** What people mistake for JSON, by the character at which V8 stops. */
const MISTAKES: Record<string, string> = {
  "`": "a Markdown fence",
  "/": "a comment",
  "'": "single quotes",
  "]": "a comma too many",
  N: "NaN, None or unquoted text",
  I: "Infinity or unquoted text",
};

/** V8's own message quotes the text, which may be secret. */
function explain(message: string, text: string): string {
  if (text.trim() === "") return "the text is empty";
  const position = Number(/ JSON at position (\d+)(?: \(.*\))?$/.exec(message)?.[1]);
  if (position >= text.length || message === "Unexpected end of JSON input") return "the JSON ends too soon";
  const mistake = MISTAKES[text[position] ?? /^Unexpected token '(.)'/.exec(message)?.[1] ?? ""];
  const lines = Number.isNaN(position) ? undefined : text.slice(0, position).split("\n");
  const place = lines ? ` at line ${lines.length}, column ${(lines.at(-1) as string).length + 1}` : "";
  return `the text is not valid JSON${place}${mistake ? `: it may have ${mistake}` : ""}`;
}

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Whether a number's text stands for a value that a double cannot hold. */
export function isRounded(text: string): boolean {
  const value = Number(text);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER || (value === 0 && /^[^e]*[1-9]/i.test(text));
}

/** One pass for what `JSON.parse` would hide, made first so that deep nesting is refused before it takes memory. */
function survey(bytes: Uint8Array, maxDepth: number): { roundedAt: number | undefined; hasSurrogates: boolean } {
  const end = bytes.length;
  let roundedAt: number | undefined;
  let hasSurrogates = false;
  let depth = 0;
  for (let at = 0; at < end; at++) {
    let byte = bytes[at] as number;
    if (byte === 0x22) {
      for (at++; at < end; at++) {
        byte = bytes[at] as number;
        if (byte === 0x22) break;
        if (byte === 0x5c && bytes[++at] === 0x75 && ((bytes[at + 1] as number) | 0x20) === 0x64) hasSurrogates = true;
      }
    } else if (isDigit(byte)) {
      const start = at;
      while (at < end && isDigit(bytes[at] as number)) at++;
      let isSuspect = at - start > 15;
      for (; at < end; at++) {
        byte = bytes[at] as number;
        if ((byte | 0x20) === 0x65) isSuspect = true;
        else if (!isDigit(byte) && byte !== 0x2e && byte !== 0x2b && byte !== 0x2d) break;
      }
      if (isSuspect || at - start > 300) {
        if (isRounded(Buffer.from(bytes.subarray(start, at)).toString("latin1"))) roundedAt ??= start;
      }
      at--;
    } else if ((byte | 0x20) === 0x7b) {
      if (++depth > maxDepth) throw new JsonError("depth", `the text is nested more than ${maxDepth} levels deep`);
    } else if ((byte | 0x20) === 0x7d) depth--;
  }
  return { roundedAt, hasSurrogates };
}

/** The path of the value that starts at `offset` in a valid document. */
function pathAt(bytes: Uint8Array, offset: number): Step[] {
  const text = decode(bytes.subarray(0, offset));
  const steps: Step[] = [];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    const last = steps.at(-1);
    if (char === '"') {
      const start = at++;
      while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      if (last === "") steps[steps.length - 1] = text.slice(start, at + 1);
    } else if (char === "[" || char === "{") steps.push(char === "[" ? 0 : "");
    else if (char === "]" || char === "}") steps.pop();
    else if (char === ",") steps[steps.length - 1] = typeof last === "number" ? last + 1 : "";
  }
  return steps.map((step) => (typeof step === "string" ? JSON.parse(step) : step));
}

function repair(value: Json): Json {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(repair);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key.toWellFormed(), repair(member)]));
}
