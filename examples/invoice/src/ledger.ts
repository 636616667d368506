// The ledger holds each invoice once, and a delivery for every batch that brought it, as new or as a duplicate.

import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { StepContext } from "sobre";
import type { Sqlite } from "sobre/sqlite";
import type { Batch, Conflict } from "./batch.ts";
import { asJson, connect, DOCUMENT, explain, paged, reading, storedColumns, writing } from "./database.ts";
import { type Document, differences, identityOf, supplierIdOf } from "./invoice.ts";
import { gatherKnown, saveCorrections } from "./known.ts";
import type { Invoice, importErrors, LedgerContext } from "./schemas.ts";
import { joinTwins } from "./twins.ts";

export interface Counts {
  imported: number;
  duplicates: number;
}
type Comparison = Counts & { conflicts: Conflict[]; corrected: number };
type WriteContext = StepContext<keyof typeof importErrors>;

const PAGE = 5000;
const BATCH = "(SELECT id FROM batches WHERE key = ?)";

function read<Result>(path: string, ctx: LedgerContext, work: (db: Sqlite) => Result): Result {
  const db = connect();
  try {
    return reading(db, path, ctx, () => work(db));
  } finally {
    db.close();
  }
}

const select = <Row>(path: string, ctx: LedgerContext, sql: string, ...values: string[]): Row[] =>
  read(path, ctx, (db) => db.all<Row>(sql, values));

export function assertExists(path: string, ctx: LedgerContext): void {
  if (!existsSync(path)) throw ctx.error("LEDGER_NOT_FOUND", "There is no ledger {path}.", { values: { path } });
}

/** Lets a dry run fail where the real one would. SQLite needs the folder too, for its journal. */
export function assertWritable(path: string, ctx: LedgerContext): void {
  select(path, ctx, "SELECT 1");
  try {
    accessSync(dirname(path), constants.W_OK);
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch (error) {
    throw explain(error, path, ctx);
  }
}

function asListed(document: Document): Invoice {
  const { content, supplierIds, accounts, ...fields } = document;
  return { ...fields, ...supplierIdOf(document) };
}

/** Reads a page at a time, so that a slow reader never holds an import up. */
export function* readInvoices(path: string, after: string, ctx: LedgerContext): Generator<Invoice> {
  assertExists(path, ctx);
  for (let last = after; ; ) {
    const page = read(path, ctx, (db) =>
      db.all<Document>(`SELECT ${storedColumns(db)} FROM invoices WHERE identity > ? ORDER BY identity LIMIT ${PAGE}`, [
        last,
      ]),
    ).map(asListed);
    yield* page;
    if (page.length < PAGE) return;
    last = identityOf(page.at(-1) as Invoice);
  }
}

/** Each staged invoice that is not the first of its identity, beside the ledger's or else the batch's first. */
const REPEATS = `
  SELECT ours.position, ours.entry, ours.row, ${asJson("ours")},
    iif(kept.id IS NULL, ${asJson("first")}, ${asJson("kept")})
  FROM staged ours
  JOIN staged first ON first.position = (SELECT min(position) FROM staged WHERE identity = ours.identity)
  LEFT JOIN known kept ON kept.identity = ours.identity
  WHERE ours.position > ? AND (kept.id IS NOT NULL OR first.position < ours.position) ORDER BY ours.position`;
type Repeat = [position: number, entry: string, row: number | null, ours: string, earlier: string];

function classify({ db, size }: Batch): Comparison {
  const corrected = gatherKnown(db);
  joinTwins(db);
  const conflicts: Conflict[] = [];
  let repeats = 0;
  for (const [position, entry, row, ourJson, earlierJson] of paged<Repeat>(db, REPEATS)) {
    repeats++;
    if (ourJson === earlierJson) continue;
    const [ours, earlier]: [Document, Document] = [JSON.parse(ourJson), JSON.parse(earlierJson)];
    if (differences(ours, earlier).length > 0) {
      conflicts.push({ position, place: { entry, row: row ?? undefined }, ours, earlier });
    }
  }
  return { imported: size - repeats, duplicates: repeats - conflicts.length, conflicts, corrected };
}

export const compare = (path: string, batch: Batch, ctx: LedgerContext): Comparison =>
  reading(batch.db, path, ctx, () => classify(batch));

export function addBatch(path: string, batch: Batch, reported: readonly number[], ctx: WriteContext): Counts {
  const { db } = batch;
  ctx.boundary("staged");
  return writing(db, path, ctx, () => {
    // Another import may have come in since the plan. More duplicates are harmless; an unreported conflict is not.
    const { imported, duplicates, conflicts } = classify(batch);
    if (`${conflicts.map(({ position }) => position)}` !== `${reported}`) {
      throw ctx.error("LEDGER_CHANGED", "{path} has changed since the import began.", {
        values: { path },
        hint: "Import it again under a new --operation-id.",
      });
    }
    saveCorrections(db);
    db.run("INSERT INTO batches (key, imported, duplicates) VALUES (?, ?, ?)", [ctx.key, imported, duplicates]);
    db.exec(`INSERT OR IGNORE INTO invoices (identity, ${DOCUMENT})
      SELECT identity, ${DOCUMENT} FROM staged ORDER BY position`);
    db.run(
      `INSERT OR IGNORE INTO deliveries SELECT id, ${BATCH} FROM staged JOIN invoices USING (identity)
      WHERE position NOT IN (SELECT value FROM json_each(?))`,
      [ctx.key, JSON.stringify(reported)],
    );
    ctx.boundary("before-commit");
    return { imported, duplicates };
  });
}

export const findBatch = (path: string, key: string, ctx: LedgerContext): Counts | undefined =>
  select<Counts>(path, ctx, "SELECT imported, duplicates FROM batches WHERE key = ?", key)[0];

/** How many of a batch's invoices another batch delivered too. */
export function countShared(path: string, key: string, ctx: LedgerContext): number {
  const sql = `SELECT count(DISTINCT invoice) AS count FROM deliveries ours JOIN deliveries other USING (invoice)
    WHERE ours.batch = ${BATCH} AND other.batch <> ours.batch`;
  return select<{ count: number }>(path, ctx, sql, key)[0]?.count ?? 0;
}

/** An invoice goes with its last delivery, so a batch that counted it as a duplicate does not lose it. */
export function removeBatch(path: string, key: string, ctx: WriteContext): void {
  const db = connect();
  ctx.defer(() => db.close());
  writing(db, path, ctx, () => {
    db.run(`DELETE FROM deliveries WHERE batch = ${BATCH}`, [key]);
    db.run("DELETE FROM batches WHERE key = ?", [key]);
    db.exec("DELETE FROM invoices WHERE id NOT IN (SELECT invoice FROM deliveries)");
    ctx.boundary("before-commit");
  });
}
