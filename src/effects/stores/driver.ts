import type { Failure } from "../../foundations/contract/failure.ts";
import { stepFailure } from "../operations/failures.ts";

export type Value = string | number;
/** SQL that both databases accept, with `$1`… for its values. */
export type Query = readonly [sql: string, ...values: Value[]];
export type Row = readonly Value[];
/**
 * Yields queries and is given their rows. SQLite runs one without ever waiting, so two runs in one process cannot
 * block each other half-way through a transaction; PostgreSQL awaits each query.
 */
export type Script<Result> = () => Queries<Result>;
export type Queries<Result> = Generator<Query, Result, Row[]>;

export type PageRow = readonly [operation: number, number: number, entries: string];
export const ADD_PAGE = "INSERT INTO sobre_pages VALUES ($1, $2, $3)";

/** What differs between the databases. */
export interface Driver {
  readonly lost: AbortSignal;
  /** Several machines use it. */
  readonly shared: boolean;
  /** Gives undefined if no store has been made there yet. Until `hold`, the store may have an earlier format. */
  read<Result>(script: Script<Result>): Promise<Result | undefined>;
  /** Throws if the store is out of reach, damaged, newer or read-only. It changes nothing. */
  assertUsable(): Promise<void>;
  /** Makes or upgrades the store, and has `isAlive` answer yes for the holder until this driver closes or dies. */
  hold(holder: string): Promise<void>;
  /** A durable transaction, with no other beside it. */
  write<Result>(script: Script<Result>): Promise<Result>;
  /** Adds a page, which is in the table by the next `write` at the latest. */
  append(page: PageRow, durable: boolean): Promise<void> | void;
  /** The pages that a holder appended and that may not be in the table yet. */
  tailOf(holder: string): PageRow[];
  isAlive(holder: string): Promise<boolean>;
  /** Tidies up after dead holders whose operations have been taken over or removed. */
  tidy(): Promise<void>;
  /** Leaves no trace of what has been overwritten or deleted. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** An error's message without the full path that the system ends it with. */
export const reasonOf = (error: Error): string => error.message.replace(/, \w+ '.*/s, "");

export function damaged(place: string, reason: string, cause?: unknown): Failure {
  return stepFailure("STATE_DAMAGED", "The state in {place} is damaged and was left as it is: {reason}", {
    values: { place, reason },
    hint: "Restore it from a copy, or move it aside to start again without the old keys.",
    cause,
  });
}

export function unavailable(place: string, reason: string, cause?: unknown): Failure {
  return stepFailure("STATE_UNAVAILABLE", "Cannot use the state in {place}: {reason}", {
    values: { place, reason },
    hint: "Try again once that is mended. SOBRE_STATE says where the state is kept.",
    cause,
  });
}
