// Copies the ledger's invoices that share a number with the batch's into the temporary table `known`. Rows of format 1
// are corrected there, so that a dry run sees the corrections without writing them.
import type { Sqlite } from "sobre/sqlite";
import { COLUMNS, DOCUMENT, NUMBER, storedColumns } from "./database.ts";

/** Format 1 kept neither a UBL document's type code nor its seller's other ids, and took some ARCA codes for invoices. */
const FROM_FORMAT_1 = "known.supplierIds IS NULL";
const AS_INVOICE = "'Invoice' || substr(staged.identity, length('CreditNote') + 1)";
const IS_UBL = (table: string): string => `length(${table}.content) = 43 AND instr(${table}.content, ' ') = 0`;
const ARCA_NUMBER = `${"[0-9]".repeat(3)}-${"[0-9]".repeat(5)}-${"[0-9]".repeat(8)}*`;

/** When the document behind a row of format 1 is imported again, the row gains what that format did not keep. */
const REREAD_UBL = `
  UPDATE OR IGNORE known SET (identity, type, supplierIds, accounts, reread) =
    (staged.identity, staged.type, staged.supplierIds, staged.accounts, true)
  FROM staged WHERE ${FROM_FORMAT_1} AND ${IS_UBL("staged")} AND known.content = staged.content`;

/** An ARCA number begins with its type code, so the number alone shows that a row is a credit note. */
const RETYPE_ARCA = `
  UPDATE OR IGNORE known SET (identity, type, reread) =
    ('CreditNote' || substr(identity, length('Invoice') + 1), 'CreditNote', true)
  WHERE ${FROM_FORMAT_1} AND type = 'Invoice' AND lineCount IS NULL
    AND number IN (SELECT number FROM staged WHERE type = 'CreditNote' AND number GLOB '${ARCA_NUMBER}')`;

/**
 * A credit note in another syntax may be the same document as a row of format 1 that is filed as an invoice. Nothing can
 * prove it, so the two are made to conflict, and the credit note stays out.
 */
const HOLD_DOUBTFUL = `
  UPDATE staged SET identity = known.identity FROM known
  WHERE staged.type = 'CreditNote' AND NOT coalesce(${IS_UBL("staged")}, false) AND known.identity = ${AS_INVOICE}
    AND ${FROM_FORMAT_1} AND ${IS_UBL("known")} AND staged.identity NOT IN (SELECT identity FROM known)
    AND known.issueDate = staged.issueDate AND known.payableAmount + 0 = staged.payableAmount + 0`;

/** Gives the number of rows that turned out to be credit notes. */
export function gatherKnown(db: Sqlite): number {
  db.exec(`
    UPDATE staged SET identity = ownIdentity WHERE identity <> ownIdentity;
    CREATE TEMP TABLE IF NOT EXISTS known (
      id INTEGER PRIMARY KEY, identity TEXT UNIQUE, filedAs TEXT, reread INTEGER, ${COLUMNS});
    DELETE FROM known;
    INSERT INTO known (id, identity, filedAs, ${DOCUMENT})
      SELECT id, identity, type, ${storedColumns(db)} FROM invoices WHERE ${NUMBER} IN (SELECT ${NUMBER} FROM staged)`);
  if (db.all(`SELECT 1 FROM known WHERE ${FROM_FORMAT_1} LIMIT 1`).length === 0) return 0;
  db.exec(`${REREAD_UBL}; ${RETYPE_ARCA}; ${HOLD_DOUBTFUL}`);
  return db.all<{ count: number }>("SELECT count(*) AS count FROM known WHERE type <> filedAs")[0]?.count ?? 0;
}

export function saveCorrections(db: Sqlite): void {
  db.exec(`
    UPDATE invoices SET (identity, type, supplierIds, accounts) =
      (known.identity, known.type, known.supplierIds, known.accounts)
    FROM known WHERE known.id = invoices.id AND known.reread`);
}
