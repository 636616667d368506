import type { Failure } from "../../foundations/contract/failure.ts";
import { stepFailure } from "../operations/failures.ts";

export const FORMAT = 1;

export type Value = string | number;
/** SQL that both databases accept, with `$1`… for its values. */
export type Query = readonly [sql: string, ...values: Value[]];
export type Row = readonly Value[];
/**
 * Yields queries and is given their rows. SQLite runs one without ever waiting, so two runs in one process cannot
 * block each other half-way through a transaction; PostgreSQL awaits each query.
 */
export type Script<Result> = () => Generator<Query, Result, Row[]>;

/** What differs between the databases. */
export interface Driver {
  readonly lost: AbortSignal;
  /** Gives undefined if no store has been made there yet. */
  read<Result>(script: Script<Result>): Promise<Result | undefined>;
  /** Throws if the store is out of reach, damaged, newer or read-only. It changes nothing. */
  assertUsable(): Promise<void>;
  /** Makes the store if need be, and has `isAlive` answer yes for the holder until this driver closes or dies. */
  hold(holder: string): Promise<void>;
  /** A durable transaction, with no other beside it. */
  write<Result>(script: Script<Result>): Promise<Result>;
  /** A transaction of one statement. */
  writeOne(query: Query, durable: boolean): Promise<void> | void;
  isAlive(holder: string): Promise<boolean>;
  /** Tidies up after a holder that is known to be dead. */
  bury(holder: string): void;
  close(): Promise<void>;
}

/** The tables of the current format, given their names' prefix and the database's words for a serial key. */
export function tables(schema: string, serial: string): string {
  return `
    CREATE TABLE ${schema}sobre_format (version INTEGER NOT NULL);
    INSERT INTO ${schema}sobre_format VALUES (${FORMAT});
    CREATE TABLE ${schema}sobre_operations (
      serial ${serial}, tool TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, holder TEXT NOT NULL,
      header TEXT NOT NULL, started_at BIGINT NOT NULL, updated_at BIGINT NOT NULL,
      UNIQUE (tool, id), UNIQUE (tool, serial));
    CREATE INDEX ${schema}sobre_running ON sobre_operations (tool, serial) WHERE state = 'running';
    CREATE TABLE ${schema}sobre_pages (
      operation BIGINT NOT NULL, number INTEGER NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (operation, number));
    CREATE TABLE ${schema}sobre_resources (digest TEXT PRIMARY KEY, holder TEXT NOT NULL);
    CREATE TABLE ${schema}sobre_counters (tool TEXT PRIMARY KEY, last BIGINT NOT NULL);`;
}

export function assertFormat(version: unknown, place: string): void {
  if (version === FORMAT) return;
  if (typeof version !== "number" || version < FORMAT) throw damaged(place, "it has no format version");
  throw stepFailure("STATE_UNSUPPORTED", "The state in {place} has format {version}, which is newer than this tool.", {
    values: { place, version },
    hint: "Update the tool, or name another place in SOBRE_STATE.",
  });
}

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
    hint: "SOBRE_STATE names the state folder or a postgres:// URL.",
    cause,
  });
}
