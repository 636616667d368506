// Opening a ledger safely. It uses SQLite's rollback journal, because even reading a WAL database makes files.
import { closeSync, existsSync, openSync, readSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Sqlite } from "sobre/sqlite";
import type { LedgerContext } from "./schemas.ts";

const FORMAT = 2;
/** "SINV", as SQLite's application id. */
const APPLICATION = 0x53494e56;

const FIELDS = "type, number, issueDate, supplierName, supplierTaxId, currency, payableAmount, lineCount";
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

/**
 * A connection with no file of its own, whose temporary tables spill to disk. The ledger is attached to it for each use,
 * because detaching closes a file at once and closing a connection may not.
 */
export function connect(): Sqlite {
  const db = new Sqlite({ busyMs: 10_000 });
  db.exec("PRAGMA temp_store = FILE");
  return db;
}

const PAGE = 2000;

/** Goes through a query a page at a time. Its first column must rise from 1, and `?` stands for the last one seen. */
export function* paged<Row extends [number, ...unknown[]]>(db: Sqlite, sql: string): Generator<Row> {
  for (let last = 0; ; ) {
    const page = db.arrays<Row>(`${sql} LIMIT ${PAGE}`, [last]);
    yield* page;
    if (page.length < PAGE) return;
    last = (page.at(-1) as Row)[0];
  }
}

const isEmpty = (db: Sqlite): boolean => db.all("SELECT 1 FROM ledger.sqlite_schema").length === 0;

const isFormat1 = (db: Sqlite): boolean =>
  db.all<{ user_version: number }>("PRAGMA ledger.user_version")[0]?.user_version === 1;

/** `DOCUMENT` as the attached ledger has it. Reading changes no file, so it must take format 1 as it is. */
export const storedColumns = (db: Sqlite): string =>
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
  if (header.readUInt32BE(68) !== APPLICATION) {
    throw ctx.error("NOT_A_LEDGER", "{path} is not an invoice ledger.", { values, hint: "Name another --ledger." });
  }
  if (values.format > FORMAT) {
    throw ctx.error("LEDGER_TOO_NEW", "{path} has format {format}, which is newer than this tool.", { values });
  }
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
  if (NO_ROOM.test(code) || (code.startsWith("SQLITE_CANTOPEN") && isFull(dirname(path)))) {
    return ctx.error("DISK_FULL", "There is no room to write {path} or its temporary files ({reason}).", { values });
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return ctx.error("NOT_A_LEDGER", "{path} is damaged.", { values });
  if (!syscall && !code.startsWith("SQLITE_")) return error;
  return ctx.error("LEDGER_UNAVAILABLE", "{path} cannot be used as a ledger ({reason}).", { values });
}

function inEmptyLedger<Result>(db: Sqlite, work: () => Result): Result {
  db.exec("ATTACH ':memory:' AS ledger");
  try {
    db.exec(TABLES);
    return db.transaction("BEGIN", work);
  } finally {
    db.exec("DETACH ledger");
  }
}

/** Makes and changes no file. A ledger that does not exist yet is read as an empty one. `work` may run twice. */
export function reading<Result>(db: Sqlite, path: string, ctx: LedgerContext, work: () => Result): Result {
  try {
    const found = holdsLedger(path, ctx) && db.readUntouched(path, "ledger", () => !isEmpty(db) && { result: work() });
    return found ? found.result : inEmptyLedger(db, work);
  } catch (error) {
    throw explain(error, path, ctx);
  }
}

function write<Result>(db: Sqlite, path: string, work: () => Result): Result {
  db.attach(path, "ledger", "rwc");
  try {
    // EXTRA syncs the removal of the journal too, without which a power cut could take a commit back.
    db.exec("PRAGMA ledger.synchronous = EXTRA");
    // The tables are committed first, so that the file has its header even if the batch is cut short.
    db.transaction("BEGIN IMMEDIATE", () => isEmpty(db) && db.exec(TABLES));
    return db.transaction("BEGIN IMMEDIATE", () => {
      if (isFormat1(db)) db.exec(FROM_FORMAT_1);
      return work();
    });
  } finally {
    db.detach("ledger");
  }
}

/** One transaction, in a ledger that is made if need be. */
export function writing<Result>(db: Sqlite, path: string, ctx: LedgerContext, work: () => Result): Result {
  try {
    holdsLedger(path, ctx);
    return write(db, path, work);
  } catch (error) {
    throw explain(error, path, ctx);
  }
}
