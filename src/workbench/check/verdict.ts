import type { Run } from "./run.ts";

/** Thrown to end a rule. A rule that returns has passed. */
export class Verdict extends Error {
  readonly status: "failed" | "skipped";
  readonly run: Run | undefined;

  constructor(status: "failed" | "skipped", message: string, run?: Run) {
    super(message);
    this.status = status;
    this.run = run;
  }
}

export function fail(run: Run | undefined, message: string): never {
  throw new Verdict("failed", message, run);
}

export function skip(reason: string): never {
  throw new Verdict("skipped", reason);
}

/** Skips the rule if there is no evidence, since a loop over nothing would pass without looking at anything. */
export function some<T>(evidence: readonly T[], reason: string): [T, ...T[]] {
  return evidence.length > 0 ? (evidence as [T, ...T[]]) : skip(reason);
}

/** Judges each candidate, and is skipped only if all of them are. The first failure in order is the one reported. */
export async function each<T>(candidates: readonly T[], judge: (candidate: T) => unknown): Promise<void> {
  const results = await Promise.allSettled(some(candidates, "Nothing exercises it.").map(async (one) => judge(one)));
  const reasons = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  const failure = reasons.find((reason) => !(reason instanceof Verdict && reason.status === "skipped"));
  if (failure || reasons.length === results.length) throw failure ?? reasons[0];
}

/** Tries the candidates in turn until one is not skipped. */
export async function first<T, R>(candidates: readonly T[], judge: (candidate: T) => Promise<R>): Promise<R> {
  const [candidate, ...rest] = some(candidates, "Nothing exercises it.");
  try {
    return await judge(candidate);
  } catch (error) {
    if (rest.length > 0 && error instanceof Verdict && error.status === "skipped") return first(rest, judge);
    throw error;
  }
}

/** A short quotation that stays on one line. */
export const quote = (text: string): string => JSON.stringify(text.length > 100 ? `${text.slice(0, 100)}…` : text);
