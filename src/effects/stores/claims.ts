// The table of the locks that runs have taken. A claim that has not ended has 0 as its end.
import { type Bid, CLAIM_MEMORY_MS, type Claim } from "../operations/store.ts";
import type { Queries, Row } from "./driver.ts";
import { readFormat } from "./format.ts";

const CLAIMS = "SELECT turn, holder, locks FROM sobre_claims";

const toClaim = ([turn, holder, locks]: Row): Claim => ({
  turn: Number(turn),
  holder: holder as string,
  locks: JSON.parse(locks as string),
});

function* latestTurn(): Queries<number> {
  return Number((yield ["SELECT coalesce(max(turn), 0) FROM sobre_claims"])[0]?.[0]);
}

export function* readClaims(after: number): Queries<{ latest: number; claims: Claim[] }> {
  if ((yield* readFormat()) === 1) return { latest: 0, claims: [] };
  const latest = yield* latestTurn();
  const rows = yield [`${CLAIMS} WHERE ended_at = 0 AND turn <= $1 UNION ALL ${CLAIMS} WHERE turn > $1`, after];
  return { latest, claims: rows.map(toClaim) };
}

export function* endClaim(holder: string): Queries<void> {
  yield ["UPDATE sobre_claims SET ended_at = $1 WHERE ended_at = 0 AND holder = $2", Date.now(), holder];
}

/** Gives false, and changes nothing, if the bid fails. */
export function* grant({ locks, after, clashes, dead }: Bid, holder: string): Queries<boolean> {
  if (locks.changes.length + locks.reads.length === 0) return true;
  if ((yield [`${CLAIMS} WHERE turn > $1`, after]).map(toClaim).some(clashes)) return false;
  yield ["INSERT INTO sobre_claims VALUES ($1, $2, 0, $3)", (yield* latestTurn()) + 1, holder, JSON.stringify(locks)];
  for (const other of dead) yield* endClaim(other);
  yield ["DELETE FROM sobre_claims WHERE ended_at > 0 AND ended_at < $1", Date.now() - CLAIM_MEMORY_MS];
  return true;
}
