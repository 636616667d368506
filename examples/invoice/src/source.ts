// The files of a zip, of a folder, or one file alone.
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodePath, encodePath } from "sobre/files";
import { BadEntry, MAX_FILE_BYTES, tooLarge } from "./invoice.ts";
import type { ImportContext } from "./schemas.ts";

export interface SourceFile {
  /** For messages only. */
  name: string;
  size: number;
  read(): Buffer | Promise<Buffer>;
}
/** By its name: a `document` is one invoice, a `table` any number, and an `aside` surely none. */
export type Entry = SourceFile & { kind: "document" | "table" | "zip" | "aside" | "other" };
type Files = (onCount: (entries: number) => void) => Iterable<SourceFile> | AsyncIterable<SourceFile>;

const MIB = 2 ** 20;
const LIMITS = { entries: 500_000, fileMib: MAX_FILE_BYTES / MIB, totalMib: 4096 };

/** What systems and programs leave behind, a ledger included. `..` in a name is not a hidden folder. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.[^./]|~\$|(Thumbs\.db|desktop\.ini)$)|(\/|\.db|\.db-journal)$/i;

const KINDS: [RegExp, Entry["kind"]][] = [
  [/\.(xml|pdf)$/i, "document"],
  [/\.([ct]sv|xls[xm])$/i, "table"],
  [/\.zip$/i, "zip"],
  [/\.(md|xsd|xslt?|css|log|ini|md5|sha\d+|sig|asc)$|(^|\/)(readme|leeme|licen[cs]e)[^./]*$/i, "aside"],
];

const kindOf = (name: string): Entry["kind"] => KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? "other";

const reasonOf = (error: unknown): string => {
  const { syscall, code, message } = error as NodeJS.ErrnoException;
  return (syscall && code) || message;
};

function fileAt(path: string, name: string): SourceFile {
  const place = encodePath(path);
  const stats = statSync(place, { throwIfNoEntry: false });
  const read = (): Buffer => {
    if (!stats?.isFile()) throw new Error("not a regular file");
    return readFileSync(place);
  };
  return { name: name.toWellFormed(), size: stats?.size ?? 0, read };
}

function* folderFiles(top: string, folder = ""): Generator<SourceFile> {
  const found = readdirSync(encodePath(join(top, folder)), { withFileTypes: true, encoding: "buffer" });
  const names = found.map((entry) => folder + decodePath(entry.name) + (entry.isDirectory() ? "/" : ""));
  for (const name of names.sort()) {
    if (!name.endsWith("/")) yield fileAt(join(top, name), name);
    else if (!CLUTTER.test(`${name}x`)) yield* folderFiles(top, name);
  }
}

/** Workbooks and other office files are zips too. */
async function isOfficeFile(path: string, files: AsyncIterable<SourceFile>): Promise<boolean> {
  if (/\.(xls[xmb]|od[st]|numbers|pages)$/i.test(path)) return true;
  for await (const { name } of files) if (name === "[Content_Types].xml") return true;
  return false;
}

/** A file that was named by itself may have any extension, so its first bytes say whether it is a zip. */
async function open(path: string, ctx: ImportContext): Promise<{ files: Files; alone: boolean }> {
  if (statSync(path).isDirectory()) return { files: () => folderFiles(path), alone: false };
  const descriptor = openSync(path, "r");
  ctx.defer(() => closeSync(descriptor));
  const head = Buffer.alloc(4);
  readSync(descriptor, head);
  const namedZip = kindOf(path) === "zip";
  if (namedZip || head.toString("latin1") === "PK\x03\x04") {
    const { zipFiles } = await import("./zip.ts");
    if (namedZip || !(await isOfficeFile(path, zipFiles(descriptor)))) {
      return { files: (onCount) => zipFiles(descriptor, onCount), alone: false };
    }
  }
  return { files: () => [fileAt(path, path)], alone: true };
}

function entryOf({ name, size, read }: SourceFile, alone: boolean): Entry {
  const readOrReject = async (): Promise<Buffer> => {
    if (size > MAX_FILE_BYTES) throw tooLarge();
    try {
      return await read();
    } catch (error) {
      throw new BadEntry("It cannot be read ({reason}).", { reason: reasonOf(error) });
    }
  };
  const kind = kindOf(name);
  return { name, size, kind: alone && kind !== "document" ? "table" : kind, read: readOrReject };
}

interface Source {
  entries: AsyncIterable<Entry>;
  /** The number of invoices, if that is known. */
  total: number | undefined;
  /** It is one file, and not a zip or a folder. */
  alone: boolean;
}

/** Checks the limits before anything is expanded. */
export async function openSource(path: string, ctx: ImportContext): Promise<Source> {
  const pastLimit = (message: string, name = path): Error =>
    ctx.error("INPUT_TOO_LARGE", message, { values: { name, ...LIMITS }, hint: "Import it in parts." });
  const tooMany = pastLimit("{name} has more than {entries} entries.");
  const limit = (entries: number): void => {
    if (entries > LIMITS.entries) throw tooMany;
  };
  const refuse = (error: unknown): never => {
    if (error === tooMany) throw error;
    const values = { path: (error as NodeJS.ErrnoException).path ?? path, reason: reasonOf(error) };
    if (values.reason === "ENOENT") throw ctx.error("SOURCE_NOT_FOUND", "There is no file {path}.", { values });
    throw ctx.error("SOURCE_UNREADABLE", "{path} cannot be read ({reason}).", { values });
  };
  const { files, alone } = await open(path, ctx).catch(refuse);

  async function* entries(): AsyncGenerator<Entry> {
    let count = 0;
    try {
      for await (const file of files(limit)) {
        limit(++count);
        if (alone || !CLUTTER.test(file.name)) yield entryOf(file, alone);
      }
    } catch (error) {
      refuse(error);
    }
  }

  let bytes = 0;
  let total = 0;
  let hasRows = false;
  for await (const { name, size, kind } of entries()) {
    if (kind === "aside") continue;
    total++;
    hasRows ||= kind === "table" || kind === "other";
    // Neither is read, and each fails by itself.
    if (kind === "zip" || (kind === "other" && size > MAX_FILE_BYTES)) continue;
    bytes += size;
    if (size > MAX_FILE_BYTES) throw pastLimit("{name} is larger than {fileMib} MiB.", name);
    if (bytes > LIMITS.totalMib * MIB) throw pastLimit("{name} expands to more than {totalMib} MiB.");
  }
  return { entries: entries(), total: hasRows ? undefined : total, alone };
}
