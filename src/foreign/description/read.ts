// Reads the file that describes a program or an API.

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { Failure, failure, type MessageValues } from "../../foundations/contract/failure.ts";

export const DESCRIPTION_ERRORS = {
  DESCRIPTION_NOT_FOUND: { exit: 3, retryable: false, summary: "The description cannot be read" },
  INVALID_DESCRIPTION: { exit: 2, retryable: false, summary: "The description has a mistake" },
} as const;

const MOST_BYTES = 128 * 2 ** 20;

export type Path = readonly (string | number)[];

export interface Description {
  file: string;
  value: unknown;
  /** Absent for a description that was given as data. */
  text?: string;
  /** The line of the value at a path, if there is a text. */
  lineOf?(path: Path): Promise<number>;
  /** The value with each scalar as it was typed, if YAML may have read one as a number. */
  asTyped?(): unknown;
}

/** The message's `{place}` becomes the file and the line. */
export function mistakeIn(file: string, line: number | undefined, message: string, values?: MessageValues): Failure {
  return new Failure("INVALID_DESCRIPTION", DESCRIPTION_ERRORS.INVALID_DESCRIPTION, message, {
    values: { ...values, place: line === undefined ? file : `${file}:${line}` },
  });
}

function readBytes(file: string): Buffer {
  try {
    const entry = statSync(file);
    if (!entry.isCharacterDevice() && entry.size <= MOST_BYTES) return readFileSync(file);
  } catch (error) {
    const { DESCRIPTION_NOT_FOUND } = DESCRIPTION_ERRORS;
    throw new Failure("DESCRIPTION_NOT_FOUND", DESCRIPTION_NOT_FOUND, 'Cannot read "{file}" ({reason}).', {
      values: { file, reason: (error as NodeJS.ErrnoException).code ?? "" },
    });
  }
  throw failure("INPUT_TOO_LARGE", "{flag} is over the limit of {limit} MiB.", {
    values: { flag: file, limit: MOST_BYTES / 2 ** 20 },
  });
}

async function textOf(bytes: Uint8Array, file: string): Promise<string> {
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  const text = (await import("@exodus/bytes/encoding-lite.js")).legacyHookDecode(bytes);
  const lost = text.indexOf("\ufffd");
  if (lost < 0) return text;
  throw mistakeIn(file, text.slice(0, lost).split("\n").length, "{place}: the text is not UTF-8. Save it as UTF-8.");
}

/** Reads JSON or YAML. YAML can read JSON too, but many times more slowly. */
export async function parseDescription(bytes: Uint8Array, file: string): Promise<Description> {
  const text = await textOf(bytes, file);
  const lineOf = async (path: Path): Promise<number> => (await import("./yaml.ts")).lineOf(text, path);
  try {
    return { file, text, lineOf, value: JSON.parse(text) };
  } catch {
    const { parseYaml, parseAsTyped } = await import("./yaml.ts");
    const parsed = parseYaml(text);
    if ("value" in parsed) return { file, text, lineOf, value: parsed.value, asTyped: () => parseAsTyped(text) };
    throw mistakeIn(file, parsed.line, "{place}: this is not YAML or JSON: {reason}", { reason: parsed.reason });
  }
}

export const readDescription = async (file: string): Promise<Description> => parseDescription(readBytes(file), file);
