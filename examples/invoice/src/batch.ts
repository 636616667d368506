// Reads a source into a temporary table, so that memory does not grow with the number of invoices.

import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import type { Sqlite } from "sobre/sqlite";
import { COLUMNS, connect, DOCUMENT, explain } from "./database.ts";
import { readEntry } from "./formats/read.ts";
import { BadEntry, type Document, differences, identityOf, supplierIdOf } from "./invoice.ts";
import type { ImportContext, Settings } from "./schemas.ts";
import { openSource } from "./source.ts";

export interface Place {
  entry: string;
  row?: number | undefined;
}

export interface Conflict {
  /** Where the invoice stands in the batch, from 1. */
  position: number;
  place: Place;
  ours: Document;
  earlier: Document;
}

const STAGED = `identity, entry, row, ${DOCUMENT}`;
const FLUSH_EVERY = 200;

export class Batch {
  readonly db: Sqlite = connect();
  size = 0;
  failed = 0;
  /** A digest of everything that was staged. */
  digest = "";
  readonly #ctx: ImportContext;
  #waiting: object[] = [];

  constructor(ctx: ImportContext) {
    this.#ctx = ctx;
    ctx.defer(() => this.db.close());
    this.db.exec(`
      CREATE TEMP TABLE staged (
        position INTEGER PRIMARY KEY, ownIdentity TEXT, identity TEXT, entry TEXT, row INTEGER, ${COLUMNS})`);
  }

  add(document: Document, place: Place): void {
    this.#waiting.push({ identity: identityOf({ ...document, ...supplierIdOf(document) }), ...place, ...document });
    if (++this.size % FLUSH_EVERY === 0) this.#flush();
  }

  reject(code: string, { entry, row }: Place, reason: string): void {
    const ctx = this.#ctx;
    this.failed++;
    if (row === undefined) ctx.fail(code, ctx.t("{entry}: {reason}", { entry, reason }), { entry });
    else ctx.fail(code, ctx.t("{entry}, row {row}: {reason}", { entry, row, reason }), { entry, row });
  }

  conflict({ place, ours, earlier }: Conflict): void {
    const ctx = this.#ctx;
    const said = differences(ours, earlier).map((field) =>
      field === "content"
        ? ctx.t("other content")
        : ctx.t("{field} {ours} instead of {earlier}", { field, ours: `${ours[field]}`, earlier: `${earlier[field]}` }),
    );
    const values = { differences: said.join(", ") };
    this.reject(
      "INVOICE_CONFLICT",
      place,
      ctx.t("It has the supplier and number of an earlier invoice, but {differences}.", values),
    );
  }

  seal(): void {
    this.#flush();
    this.db.exec("CREATE INDEX temp.staged_identity ON staged (identity)");
  }

  #flush(): void {
    const json = JSON.stringify(this.#waiting.splice(0));
    this.digest = createHash("sha256").update(this.digest).update(json).digest("hex");
    const values = STAGED.replace(/\w+/g, "value ->> '$&'");
    const insert = `INSERT INTO staged (ownIdentity, ${STAGED}) SELECT value ->> 'identity', ${values} FROM json_each(?)`;
    this.db.run(insert, [json]);
  }
}

/** Translates the message, and those of its values that are this tool's words and not the file's. */
function reasonOf({ message, values }: BadEntry, ctx: ImportContext): string {
  const words = ["field", "noun", "format"].filter((key) => key in values).map((key) => [key, ctx.t(`${values[key]}`)]);
  return ctx.t(message, { ...values, ...Object.fromEntries(words) });
}

async function readSource(file: string, settings: Settings, ctx: ImportContext): Promise<Batch> {
  const { encoding = "utf-8" } = settings;
  if ([null, "replacement"].includes(normalizeEncoding(encoding))) {
    throw ctx.error("INVALID_ARGUMENTS", "--encoding {encoding} is not a known encoding.", { values: { encoding } });
  }
  const { entries, total, alone } = await openSource(file, ctx);
  const batch = new Batch(ctx);
  let unnamed = false;
  let pauseAt = 0;
  for await (const entry of entries) {
    for await (const { result, row, sheet } of readEntry(entry, settings, alone)) {
      const place = { entry: sheet === undefined ? entry.name : `${entry.name} [${sheet}]`, row };
      if (result === "no invoices") {
        ctx.warn("ENTRY_IGNORED", ctx.t("{entry} holds no invoices.", { entry: place.entry }), { entry: place.entry });
      } else if (result instanceof BadEntry) batch.reject(result.code, place, reasonOf(result, ctx));
      else {
        batch.add(result, place);
        unnamed ||= !result.supplierName && !result.supplierTaxId && !result.supplierIds;
      }
      ctx.progress(batch.size + batch.failed, total);
      if (Date.now() < pauseAt) continue;
      // Reading is synchronous, so signals and the deadline need a turn now and then.
      await setImmediate();
      ctx.signal.throwIfAborted();
      pauseAt = Date.now() + 20;
    }
  }
  batch.seal();
  if (unnamed) {
    ctx.warn(
      "SUPPLIER_UNKNOWN",
      ctx.t(
        "ARCA's issued invoices have no supplier unless --supplier-tax-id gives one. To add it later, undo this import first.",
      ),
    );
  }
  if (batch.size + batch.failed === 0) ctx.warn("NO_INVOICES", ctx.t("There are no invoices in {file}.", { file }));
  return batch;
}

/** `ledger` is for messages only: the temporary table can fill a disk too. */
export function stage(file: string, ledger: string, settings: Settings, ctx: ImportContext): Promise<Batch> {
  return readSource(file, settings, ctx).catch((error) => {
    throw explain(error, ledger, ctx);
  });
}
