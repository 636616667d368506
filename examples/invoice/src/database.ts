// Opening a ledger safely. It uses SQLite's rollback journal, because even reading a WAL database makes files.
import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  statfsSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import type { LedgerContext } from "./schemas.ts";

export type Connection = Database.Database;

const FORMAT = 2;
/** "SINV", as SQLite's application id. */
const APPLICATION = 0x53494e56;

export const FIELDS = "type, number, issueDate, supplierName, supplierTaxId, currency, payableAmount, lineCount";
export const DOCUMENT = `${FIELDS}, content, supplierIds, accounts`;
export const asJson = (table: string): string => `json_object(${DOCUMENT.replace(/\w+/g, `'$&', ${table}.$&`)})`;
export const COLUMNS = `type TEXT NOT NULL, number TEXT NOT NULL, issueDate TEXT NOT NULL, supplierName TEXT NOT NULL,
  supplierTaxId TEXT NOT NULL, currency TEXT NOT NULL, payableAmount TEXT NOT NULL, lineCount INTEGER, content TEXT,
  supplierIds TEXT, accounts TEXT`;
/** An invoice's number, without what a spreadsheet or a typist may change. */
export const NUMBER = "lower(ltrim(number, '0'))";

const TABLES = `
  PRAGMA ledger.application_id = ${APPLICATION};
  PRAGMA ledger.user_version = ${FORMAT};
  CREATE TABLE ledger.invoices (id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, ${COLUMNS});
  CREATE TABLE ledger.batches (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, imported INTEGER NOT NULL, duplicates INTEGER NOT NULL);
  CREATE TABLE ledger.deliveries (invoice INTEGER, batch INTEGER, PRIMARY KEY (invoice, batch)) WITHOUT ROWID`;

const FROM_FORMAT_1 = `
  ALTER TABLE ledger.invoices ADD COLUMN supplierIds TEXT;
  ALTER TABLE ledger.invoices ADD COLUMN accounts TEXT;
  PRAGMA ledger.user_version = ${FORMAT}`;

/** Its temporary tables spill to a nameless file. The ledger is attached, since only detaching closes a file at once. */
export function connect(): Connection {
  const db = new Database(":memory:");
  db.exec("PRAGMA temp_store = FILE; PRAGMA busy_timeout = 10000");
  return db;
}

export const rows = <Row>(db: Connection, sql: string, ...values: (string | number)[]): Row[] =>
  db.prepare(sql).all(values) as Row[];

const isEmpty = (db: Connection): boolean => rows(db, "SELECT 1 FROM ledger.sqlite_schema").length === 0;

const isFormat1 = (db: Connection): boolean =>
  rows<{ user_version: number }>(db, "PRAGMA ledger.user_version")[0]?.user_version === 1;

/** `DOCUMENT` as the attached ledger has it. Reading changes no file, so it must take format 1 as it is. */
export const storedColumns = (db: Connection): string =>
  isFormat1(db) ? `${FIELDS}, content, NULL AS supplierIds, NULL AS accounts` : DOCUMENT;

/** Reads the header itself, so that SQLite never opens, and so never repairs or locks, another program's file. */
function holdsLedger(path: string, ctx: LedgerContext): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && stats.size === 0)) return false;
  const header = Buffer.alloc(72);
  if (stats.isFile()) {
    const descriptor = openSync(path, "r");
    readSync(descriptor, header);
    closeSync(descriptor);
  }
  const values = { path, format: header.readUInt32BE(60) };
  if (header.readUInt32BE(68) !== APPLICATION)
    throw ctx.error("NOT_A_LEDGER", "{path} is not an invoice ledger.", { values, hint: "Name another --ledger." });
  if (values.format > FORMAT)
    throw ctx.error("LEDGER_TOO_NEW", "{path} has format {format}, which is newer than this tool.", { values });
  return true;
}

/** SQLite calls a full disk an I/O error when it meets it in a sync or over a quota. */
const NO_ROOM = /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|FSYNC|DIR_FSYNC|TRUNCATE)|ENOSPC|EDQUOT)$/;

function isFull(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { bavail, files, ffree } = statfsSync(folder);
  return bavail === 0 || (files > 0 && ffree === 0);
}

export function explain(error: unknown, path: string, ctx: LedgerContext): unknown {
  const { code = "", syscall, message } = error as NodeJS.ErrnoException;
  const values = { path, reason: syscall ? code : message };
  if (code.startsWith("SQLITE_BUSY")) return ctx.error("LEDGER_BUSY", "Another program holds {path}.", { values });
  if (NO_ROOM.test(code) || (code.startsWith("SQLITE_CANTOPEN") && isFull(dirname(path))))
    return ctx.error("DISK_FULL", "There is no room to write {path} or its temporary files ({reason}).", { values });
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return ctx.error("NOT_A_LEDGER", "{path} is damaged.", { values });
  if (!syscall && !code.startsWith("SQLITE_")) return error;
  return ctx.error("LEDGER_UNAVAILABLE", "{path} cannot be used as a ledger ({reason}).", { values });
}

function attached<Result>(db: Connection, uri: string, begin: string, work: () => Result): Result {
  db.prepare("ATTACH ? AS ledger").run([uri]);
  try {
    db.exec(begin);
    const result = work();
    db.exec("COMMIT");
    return result;
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
    db.exec("DETACH ledger");
  }
}

const uriOf = (path: string, mode: string): string => `${pathToFileURL(path).href}?mode=${mode}`;

/** Makes and changes no file. A ledger that does not exist yet is read as an empty one. */
export function reading<Result>(db: Connection, path: string, ctx: LedgerContext, work: () => Result): Result {
  const read = (uri: string) => attached(db, uri, "BEGIN", () => (isEmpty(db) ? undefined : { result: work() }));
  const readFile = (): { result: Result } | undefined => {
    try {
      return read(uriOf(path, "ro"));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "SQLITE_READONLY_ROLLBACK") throw error;
      // A writer was killed. Rolling its work back is a write, so that is done to a copy.
      const folder = mkdtempSync(join(tmpdir(), "invoice-"));
      try {
        for (const end of ["-journal", ""]) copyFileSync(realpathSync(path) + end, join(folder, `copy${end}`));
        return read(uriOf(join(folder, "copy"), "rw"));
      } finally {
        rmSync(folder, { recursive: true });
      }
    }
  };
  try {
    const found = holdsLedger(path, ctx) && readFile();
    return found ? found.result : attached(db, ":memory:", `BEGIN; ${TABLES}`, work);
  } catch (error) {
    throw explain(error, path, ctx);
  }
}

/** One transaction, in a ledger that is made if need be. */
export function writing<Result>(db: Connection, path: string, ctx: LedgerContext, work: () => Result): Result {
  // EXTRA syncs the removal of the journal too, without which a power cut could take a commit back.
  const begin = "PRAGMA ledger.synchronous = EXTRA; BEGIN IMMEDIATE";
  const write = <T>(change: () => T): T => attached(db, uriOf(path, "rwc"), begin, change);
  try {
    holdsLedger(path, ctx);
    // The tables are committed first, so that the file has its header even if the batch is cut short.
    write(() => isEmpty(db) && db.exec(TABLES));
    return write(() => {
      if (isFormat1(db)) db.exec(FROM_FORMAT_1);
      return work();
    });
  } catch (error) {
    throw explain(error, path, ctx);
  }
}
