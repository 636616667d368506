import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { access, constants, readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { searchParamsOf } from "./address.ts";
import type { BodyOptions, HttpContext, Upload } from "./types.ts";

type Part = Uint8Array | { file: string; length: number };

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

async function* chunksOf(payload: Payload, onSent: (sent: number) => void): AsyncGenerator<Uint8Array> {
  let sent = 0;
  for (const part of payload.parts) {
    for await (const chunk of part instanceof Uint8Array ? [part] : createReadStream(part.file)) {
      yield chunk;
      sent += chunk.length;
      onSent(sent);
    }
  }
}

/** The bytes of a payload, or a stream of them if it has files. */
export function bodyOf(payload: Payload, onSent: (sent: number) => void): Uint8Array | ReadableStream<Uint8Array> {
  const [first] = payload.parts;
  if (payload.parts.length === 1 && first instanceof Uint8Array) return first;
  // Bun has no `ReadableStream.from`.
  const chunks = chunksOf(payload, onSent);
  return new ReadableStream(
    {
      async pull(controller) {
        const next = await chunks.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
      cancel: async () => void (await chunks.return(undefined)),
    },
    { highWaterMark: 0 },
  );
}
