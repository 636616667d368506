import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { access, constants, readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { Readable } from "node:stream";
import { searchParamsOf } from "./address.ts";
import { Fault } from "./errors.ts";
import type { BodyOptions, HttpContext, Upload } from "./types.ts";

type FilePart = { file: string; length: number };
type Part = Uint8Array | FilePart;

/** A request's body, in a form that can be sent more than once. */
export interface Payload {
  type: string;
  parts: Part[];
}

const BYTES = "application/octet-stream";

async function filePart(ctx: HttpContext, { file }: Upload): Promise<Part> {
  const found = await access(file, constants.R_OK).then(
    () => stat(file),
    () => undefined,
  );
  // The files of /proc claim to be empty, whatever they hold.
  if (found?.isFile()) return found.size === 0 ? readFile(file) : { file, length: found.size };
  throw ctx.error("INVALID_ARGUMENTS", "There is no readable file {file} to upload.", { values: { file } });
}

/** The HTML standard's escapes for a name in a multipart form. */
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** The platform's `FormData` would hold each file in memory, and cannot tell the length that servers ask for. */
async function multipartOf(ctx: HttpContext, fields: NonNullable<BodyOptions["multipart"]>): Promise<Payload> {
  const boundary = randomUUID();
  const parts: Part[] = [];
  for (const [name, values] of Object.entries(fields)) {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    for (const value of [values ?? []].flat()) {
      if (typeof value !== "object") {
        parts.push(Buffer.from(`${head}\r\n\r\n${value}\r\n`));
        continue;
      }
      const fileName = quoted(value.name ?? basename(value.file));
      const type = (value.type ?? BYTES).replace(/[\r\n]/g, "");
      parts.push(Buffer.from(`${head}; filename=${fileName}\r\nContent-Type: ${type}\r\n\r\n`));
      parts.push(await filePart(ctx, value), Buffer.from("\r\n"));
    }
  }
  parts.push(Buffer.from(`--${boundary}--\r\n`));
  return { type: `multipart/form-data; boundary=${boundary}`, parts };
}

export async function payloadOf(ctx: HttpContext, options: BodyOptions): Promise<Payload | undefined> {
  const { json, form, multipart, body } = options;
  const text = (type: string, content: string): Payload => ({ type, parts: [Buffer.from(content)] });
  if (json !== undefined) return text("application/json", JSON.stringify(json));
  if (form) return text("application/x-www-form-urlencoded", searchParamsOf(form).toString());
  if (multipart) return multipartOf(ctx, multipart);
  if (typeof body === "string") return text("text/plain; charset=utf-8", body);
  if (body instanceof Uint8Array) return { type: BYTES, parts: [body] };
  return body && { type: body.type ?? BYTES, parts: [await filePart(ctx, body)] };
}

export const lengthOf = ({ parts }: Payload): number => parts.reduce((sum, part) => sum + part.length, 0);

/** The request states its length before the file is read, so a file that has changed size must not be passed off as whole. */
async function* chunksOfFile({ file, length }: FilePart): AsyncGenerator<Uint8Array> {
  let read = 0;
  for await (const chunk of createReadStream(file)) {
    read += chunk.length;
    if (read > length) break;
    yield chunk;
  }
  if (read === length) return;
  throw new Fault("HTTP_NETWORK_ERROR", "The file {file} changed while {request} was sending it.", {
    values: { file },
    acted: true,
  });
}

type OnSent = (sent: number, total: number) => void;

async function* chunksOf(payload: Payload, onSent: OnSent): AsyncGenerator<Uint8Array> {
  const total = lengthOf(payload);
  let sent = 0;
  for (const part of payload.parts) {
    for await (const chunk of part instanceof Uint8Array ? [part] : chunksOfFile(part)) {
      yield chunk;
      sent += chunk.length;
      onSent(sent, total);
    }
  }
}

/** The bytes of a payload, or a stream of them if it has files. */
export function bodyOf(payload: Payload, onSent: OnSent): Uint8Array | Readable {
  const [first] = payload.parts;
  if (payload.parts.length === 1 && first instanceof Uint8Array) return first;
  return Readable.from(chunksOf(payload, onSent), { objectMode: false });
}
