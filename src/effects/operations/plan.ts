import { createHash } from "node:crypto";
import { findUnplain } from "../../foundations/codec/plain-data.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { addUp, type Entry, type Ledger, type Notice } from "./ledger.ts";
import type { PageCodec } from "./pages.ts";
import type { Plan } from "./steps.ts";

/** Keeps each page, and so each copy of it on the way to the store, small. */
const PER_PAGE = 500;

export interface Draft extends Plan<unknown, unknown> {
  destructive: boolean;
  notices: readonly Notice[];
}

export function inParts<Part>(whole: readonly Part[]): Part[][] {
  const count = Math.ceil(whole.length / PER_PAGE);
  return Array.from({ length: count }, (_, part) => whole.slice(part * PER_PAGE, (part + 1) * PER_PAGE));
}

export function assertPlain(name: string, value: unknown): void {
  const path = findUnplain(value);
  if (path === undefined) return;
  throw failure("INTERNAL", "{path} is not plain JSON data, so it cannot be journalled.", {
    values: { path: name + path },
  });
}

/** Turns what an author planned into a ledger and its first pages. The digest covers `identity` too. */
export function fixPlan(draft: Draft, identity: string, codec: PageCodec): { ledger: Ledger; pages: string[] } {
  const { steps, facts, destructive, notices } = draft;
  assertPlain("steps", steps);
  assertPlain("facts", facts);
  const groups = steps.map((step) => (Array.isArray(step) ? step : [step])).filter((group) => group.length > 0);
  const body: Entry[] = [
    ...inParts(groups).map((part): Entry => ["groups", part]),
    ...inParts(notices).map((part): Entry => ["notices", part]),
  ];
  const pages = body.map((entry) => codec.encode([entry]));

  const hash = createHash("sha256").update(identity + codec.encode([["plan", { digest: "", facts, destructive }]]));
  // Warnings are left out: their wording follows the caller's language.
  for (const page of pages.slice(0, Math.ceil(groups.length / PER_PAGE))) hash.update(page);
  const head: Entry = ["plan", { digest: hash.digest("hex").slice(0, 32), facts, destructive }];
  return { ledger: addUp([head, ...body])[0], pages: [codec.encode([head]), ...pages] };
}
