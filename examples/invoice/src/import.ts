import { type Command, mutation } from "sobre";
import * as v from "valibot";
import type { Batch } from "./batch.ts";
import type { Counts } from "./ledger.ts";
import { count, described, importErrors, ledger, path, type Settings, settings } from "./schemas.ts";

interface Add {
  kind: "add";
  ledger: string;
  file: string;
  settings: Settings;
  /** A digest of the staged invoices. A step that Sobre 0.1.0 journalled has none. */
  stagedDigest?: string;
  /** The positions of those that are in conflict. */
  conflicts: number[];
}
type Step = Add | { kind: "remove"; ledger: string; file: string; batch: string };
type Outcome = (Counts & { batch: string }) | undefined;

/** Saves reading the files twice. A resumed run has only the step, and stages them again. */
const staged = new WeakMap<Step, Batch>();

// Loaded on use, so that --help and a replay do not pay for the parsers and SQLite.
const batches = () => import("./batch.ts");
const ledgers = () => import("./ledger.ts");

const place = v.object({ entry: v.string(), row: v.optional(count) });

export const importInvoices: Command = mutation({
  summary: "Import invoices from a zip, a folder or a file",
  description:
    "It reads UBL, CII, Factur-X and ZUGFeRD PDFs, CSV and xlsx. An invoice that the ledger has is never added again.",
  input: v.object({
    file: described(path, "A zip, a folder, or one XML, PDF, CSV or xlsx file"),
    ledger,
    ...settings.entries,
  }),
  positional: ["file"],
  flags: { file: { path: true }, ledger: { path: true } },
  output: v.object({
    imported: described(count, "Invoices that are new to the ledger"),
    duplicates: described(count, "Invoices that it already has"),
    failed: described(count, "Files and rows that could not be read, or are in conflict"),
  }),
  errors: importErrors,
  warnings: { INVALID_ENTRY: place, AMBIGUOUS_VALUE: place, INVOICE_CONFLICT: place, ENTRY_IGNORED: place },
  paths: ["file", "ledger"],
  contents: ["file"],
  examples: [
    { args: ["lote-42.zip"] },
    { args: ["recibidos.csv", "--ledger", "2025.db"], summary: "Add ARCA's export to another ledger" },
  ],

  async plan({ file, ledger, ...settings }, ctx) {
    const [{ stage }, { assertWritable, compare }] = await Promise.all([batches(), ledgers()]);
    assertWritable(ledger, ctx);
    const batch = await stage(file, ledger, settings, ctx);
    const { imported, duplicates, conflicts, corrected } = compare(ledger, batch, ctx);
    for (const conflict of conflicts) batch.conflict(conflict);
    if (corrected > 0) {
      ctx.warn("TYPE_CORRECTED", ctx.t("Credit notes that the ledger had as invoices: {count}.", { count: corrected }));
    }
    const { digest, failed } = batch;
    const step: Step = {
      kind: "add",
      ledger,
      file,
      settings,
      stagedDigest: digest,
      conflicts: conflicts.map(({ position }) => position),
    };
    staged.set(step, batch);
    return { steps: [step], facts: { imported, duplicates, failed } };
  },

  async apply(step: Step, ctx): Promise<Outcome> {
    const { addBatch, removeBatch } = await ledgers();
    if (step.kind === "remove") return void removeBatch(step.ledger, step.batch, ctx);
    // The plan's warnings are replayed, so staging again must not repeat them. A plan of 0.1.0 had other warnings.
    const reporter = step.stagedDigest ? { ...ctx, warn() {}, fail() {} } : ctx;
    const { stage } = await batches();
    const batch = staged.get(step) ?? (await stage(step.file, step.ledger, step.settings, reporter));
    if (step.stagedDigest && batch.digest !== step.stagedDigest) {
      throw ctx.error("SOURCE_CHANGED", "{file} has changed since the import began.", { values: { file: step.file } });
    }
    return { ...addBatch(step.ledger, batch, step.conflicts, ctx), batch: ctx.key };
  },

  // A batch is committed under the step's key, so the ledger itself says whether a killed run got that far.
  async check(step, ctx) {
    if (step.kind === "add" && !ctx.attempted) return "pending";
    const { assertExists, findBatch } = await ledgers();
    if (step.kind === "remove") {
      assertExists(step.ledger, ctx);
      return findBatch(step.ledger, step.batch, ctx) ? "pending" : "done";
    }
    const counts = findBatch(step.ledger, ctx.key, ctx);
    return counts ? { state: "done", outcome: { ...counts, batch: ctx.key } } : "pending";
  },

  async undo({ ledger, file }, outcome, ctx): Promise<Step[]> {
    if (!outcome) return [];
    const count = (await ledgers()).countShared(ledger, outcome.batch, ctx);
    if (count > 0) {
      ctx.warn("INVOICES_KEPT", ctx.t("Invoices that stay, since another import has them too: {count}.", { count }));
    }
    return [{ kind: "remove", ledger, file, batch: outcome.batch }];
  },

  label: ({ kind, file, ledger }) =>
    kind === "add" ? `import ${file} into ${ledger}` : `take ${file} out of ${ledger}`,

  result({ facts, done }) {
    const { imported, duplicates } = done[0]?.outcome ?? facts;
    return { imported, duplicates, failed: facts.failed };
  },

  counts: ({ imported, duplicates, failed }) => ({ completed: imported + duplicates, failed }),

  text: ({ dryRun, imported, duplicates, failed }, view) =>
    view.pairs([
      [view.t(dryRun ? "To import" : "Imported"), view.count(imported)],
      [view.t("Duplicates"), view.count(duplicates)],
      [view.t("Failed"), view.count(failed)],
    ]),
});
