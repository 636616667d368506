import { createHash } from "node:crypto";
import { findUnplain } from "../../foundations/codec/plain-data.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { type JournalEntry, Ledger, type Notice } from "./ledger.ts";
import type { PageCodec } from "./pages.ts";
import type { Plan } from "./steps.ts";

/** Keeps each page, and so each copy of it on the way to the store, small. */
const PER_PAGE = 500;

export interface Draft extends Plan<unknown, unknown> {
  destructive: boolean;
  notices: readonly Notice[];
}

export function* inParts<Part>(whole: Iterable<Part>): Generator<Part[]> {
  let part: Part[] = [];
  for (const one of whole) {
    if (part.push(one) < PER_PAGE) continue;
    yield part;
    part = [];
  }
  if (part.length > 0) yield part;
}

export function assertPlain(name: string, value: unknown): void {
  const path = findUnplain(value);
  if (path === undefined) return;
  throw failure("INTERNAL", "{path} is not plain JSON data, so it cannot be journalled.", {
    values: { path: name + path },
  });
}

/** The ledger of what an author planned. It has no digest until it is sealed. */
export function ledgerOf({ steps, facts, destructive, notices, preview }: Draft): Ledger {
  assertPlain("steps", steps);
  assertPlain("facts", facts);
  const ledger = new Ledger({ digest: "", facts, destructive });
  for (const step of steps) ledger.addGroup(Array.isArray(step) ? step : [step]);
  ledger.add(["notices", notices]);
  ledger.preview = preview;
  return ledger;
}

function* stepEntries({ steps, groupEnds }: Ledger): Generator<JournalEntry> {
  for (const part of inParts(groupEnds.keys())) {
    yield ["groups", part.map((group) => steps.slice(groupEnds[group - 1] ?? 0, groupEnds[group]))];
  }
}

/**
 * Gives a plan its digest, which covers `request` too, and no secret. `steady` takes out whatever else may differ
 * between a dry run and the real one. Warnings are left out, because their wording follows the caller's language.
 */
export function seal(
  ledger: Ledger,
  request: string,
  codec: PageCodec,
  steady: (value: unknown) => unknown = (value) => value,
): void {
  const { facts, destructive } = ledger.head;
  const hash = createHash("sha256").update(request);
  const add = (entry: JournalEntry): void => void hash.update(codec.encodeForDigest(entry, ledger, steady));
  add(["plan", { digest: "", facts, destructive }]);
  for (const entry of stepEntries(ledger)) add(entry);
  ledger.head.digest = hash.digest("hex").slice(0, 32);
}

/** The pages that begin a plan's journal, made one at a time as the store takes them. */
export function* firstPages(ledger: Ledger, codec: PageCodec): Generator<string> {
  yield codec.encode([["plan", ledger.head]], ledger);
  for (const entry of stepEntries(ledger)) yield codec.encode([entry], ledger);
  for (const part of inParts(ledger.notices)) yield codec.encode([["notices", part]], ledger);
}
