// One invoice can come under two identities: with and without a tax id, or with the zeros that a spreadsheet drops.

import Big from "big.js";
import type { Sqlite } from "sobre/sqlite";
import { asJson, DOCUMENT, NUMBER, paged } from "./database.ts";
import type { Document } from "./invoice.ts";
import { cluesOf, sameSupplier } from "./suppliers.ts";

type Known = Document & { identity: string };

/** What twins have in common, besides the supplier. */
const LOOK = `type || ' ' || ${NUMBER}`;

/** The ledger's invoices and then the batch's new ones, wherever several identities share a look. */
const ALIKE = `
  CREATE TEMP TABLE lookalikes AS
  WITH shared AS (
    SELECT look FROM (SELECT ${LOOK} AS look, identity FROM staged UNION ALL SELECT ${LOOK}, identity FROM known)
    GROUP BY look HAVING min(identity) < max(identity))
  SELECT ${LOOK} AS look, position, identity, ${asJson("alike")} AS json FROM (
    SELECT 0 AS position, identity, ${DOCUMENT} FROM known
    UNION ALL
    SELECT position, identity, ${DOCUMENT} FROM staged ours
    WHERE identity NOT IN (SELECT identity FROM known)
      AND position = (SELECT min(position) FROM staged WHERE identity = ours.identity)) alike
  WHERE look IN shared ORDER BY look, position, identity`;

const sumOf = ({ issueDate, currency, payableAmount }: Document): string =>
  `${issueDate} ${currency} ${Big(payableAmount)}`;

/** Twins that differ in their date or amount are in conflict, so only a certain pair counts as such. */
function areTwins(one: Document, other: Document): boolean {
  const supplier = sameSupplier(one, other);
  if (sumOf(one) === sumOf(other)) return supplier !== "no";
  return supplier === "yes" && one.number === other.number;
}

/** Gives each staged invoice the identity of its earlier twin, if the ledger or the batch has one. */
export function joinTwins(db: Sqlite): void {
  const renames: [string, string][] = [];
  const earlier = new Map<string, Known>();
  let current = "";
  db.exec(`DROP TABLE IF EXISTS temp.lookalikes; ${ALIKE}`);
  const inOrder = "SELECT rowid, look, position, identity, json FROM lookalikes WHERE rowid > ? ORDER BY rowid";
  for (const [, look, position, identity, json] of paged<[number, string, number, string, string]>(db, inOrder)) {
    if (look !== current) earlier.clear();
    current = look;
    const document: Known = { ...(JSON.parse(json) as Document), identity };
    const clues = cluesOf(document);
    const keys = [sumOf(document), document.number].flatMap((part) => clues.map((clue) => `${part} ${clue}`));
    const twin = keys.map((key) => earlier.get(key)).find((other) => other && areTwins(document, other));
    if (twin && position > 0) renames.push([twin.identity, identity]);
    else for (const key of keys) if (!earlier.has(key)) earlier.set(key, document);
  }
  for (const pair of renames) db.run("UPDATE staged SET identity = ? WHERE identity = ?", pair);
}
