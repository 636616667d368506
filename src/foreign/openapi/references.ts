// Joins a description that is spread over many files into one. A description is untrusted: a reference could otherwise
// copy any file of the user's into a request, or make this machine call any address.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { failure } from "../../foundations/contract/failure.ts";
import { type Description, mistakeIn, parseDescription, readDescription } from "../description/read.ts";
import { type HttpContext, http } from "../http/index.ts";
import { type Part, UNREAD } from "./description.ts";

const VARIABLE = "SOBRE_OPENAPI_REFS";
const OUTWARD_REFERENCE = /\$ref["']?\s*:\s*["']?[^#\s"']/;

const isRemote = (place: string): boolean => /^https?:\/\//i.test(place);

/** Hidden folders are left out because they hold a user's keys, and a description may lie in the home folder. */
function isInside(folder: string, file: string): boolean {
  const path = relative(realpathSync(folder), realpathSync(file));
  return !isAbsolute(path) && !path.split(sep).some((name) => name.startsWith("."));
}

/** `places` are the folders and the origins that may be read. */
function refusalOf(reference: string, base: URL, places: string[]): string | undefined {
  const url = URL.canParse(reference, base.href) ? new URL(reference, base) : undefined;
  const notAllowed = `The reference ${reference} is not followed unless ${VARIABLE} names its folder or its origin.`;
  if (url && isRemote(url.href)) {
    const origins = places.filter((place) => isRemote(place) && URL.canParse(place));
    return origins.some((place) => new URL(place).origin === url.origin) ? undefined : notAllowed;
  }
  const isFile = url?.protocol === "file:" && base.protocol === "file:" && !url.host && existsSync(url);
  if (!isFile) return `The reference ${reference} leads to nothing.`;
  return places.some((place) => existsSync(place) && isInside(place, fileURLToPath(url))) ? undefined : notAllowed;
}

/** Replaces each reference that may not be followed by its reason. Says whether any other leads to another file. */
function screen(document: unknown, base: URL, places: string[]): boolean {
  let leadsOut = false;
  const parts = new Set([document as Part]);
  for (const part of parts) {
    for (const key in part) if (typeof part[key] === "object" && part[key]) parts.add(part[key] as Part);
    if (typeof part?.$ref !== "string" || part.$ref.startsWith("#")) continue;
    const refusal = refusalOf(part.$ref, base, places);
    if (refusal) Object.assign(part, { $ref: undefined, [UNREAD]: refusal });
    else leadsOut = true;
  }
  return leadsOut;
}

async function documentAt(url: URL): Promise<unknown> {
  if (url.protocol === "file:") return (await readDescription(fileURLToPath(url))).value;
  // No command is running yet, so there is nobody to report progress to.
  const ignore = (): void => {};
  const ctx: HttpContext = {
    ...{ progress: ignore, fail: ignore, log: ignore, secret: ignore },
    env: process.env,
    signal: new AbortController().signal,
    error: (_, message, options) => failure("INVALID_ARGUMENTS", message, options),
    t: (message) => message,
  };
  const { bytes } = await http(ctx, { url: url.origin }).send("GET", url.href);
  return (await parseDescription(bytes, url.href)).value;
}

/** Gives the description with every other file that it may refer to copied into it. */
export async function joined({ file, value, text }: Description, allowed: readonly string[]): Promise<Part> {
  const root = value as Part;
  // Searching the text is ten times as quick as walking the value.
  if (text !== undefined && !OUTWARD_REFERENCE.test(text)) return root;
  const base = pathToFileURL(file);
  const named = (process.env[VARIABLE] ?? "").split(",").map((place) => place.trim());
  const places = [fileURLToPath(new URL(".", base)), ...allowed, ...named];
  if (!screen(root, base, places)) return root;

  async function read({ url: address }: { url: string }): Promise<object> {
    const url = new URL(address, base);
    // An `$id` can make the library read a reference against another base than the one that was screened.
    const refusal = refusalOf(url.href, base, places);
    if (refusal) throw new Error(refusal);
    const document = await documentAt(url);
    screen(document, url, places);
    return { document };
  }
  const unwrap = ({ data }: { data: { document: object } }): object => data.document;
  const { bundle } = await import("@apidevtools/json-schema-ref-parser");
  try {
    return await bundle<Part>(fileURLToPath(base), root, {
      resolve: { file: false, http: false, screened: { order: 1, canRead: true, read } },
      parse: { json: false, yaml: false, text: false, binary: false, parsed: { canParse: true, parse: unwrap } },
    } as object);
  } catch (cause) {
    const reason = (cause as Error).message;
    throw mistakeIn(file, undefined, "{place}: a reference cannot be followed: {reason}", { reason });
  }
}
