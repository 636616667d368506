// The tables, as the changes that lead from each format to the next.
import { stepFailure } from "../operations/failures.ts";
import { damaged, type Query, type Row } from "./driver.ts";

export const FORMAT = 2;

/** The SQL that differs between databases: the prefix of a new table's name, and the type of a serial key. */
export interface Dialect {
  schema: string;
  serial: string;
}

const CHANGES = [
  ({ schema, serial }: Dialect): string => `
    CREATE TABLE ${schema}sobre_format (version INTEGER NOT NULL);
    INSERT INTO ${schema}sobre_format VALUES (1);
    CREATE TABLE ${schema}sobre_operations (
      serial ${serial}, tool TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, holder TEXT NOT NULL,
      header TEXT NOT NULL, started_at BIGINT NOT NULL, updated_at BIGINT NOT NULL,
      UNIQUE (tool, id), UNIQUE (tool, serial));
    CREATE TABLE ${schema}sobre_pages (
      operation BIGINT NOT NULL, number INTEGER NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (operation, number));
    CREATE TABLE ${schema}sobre_counters (tool TEXT PRIMARY KEY, last BIGINT NOT NULL);`,
  // An operation's own `format` stays 1 until its tool has cleared the secret outputs that format 1 kept.
  ({ schema }: Dialect): string => `
    DROP TABLE IF EXISTS sobre_resources;
    DROP INDEX IF EXISTS sobre_running;
    ALTER TABLE sobre_operations ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
    CREATE INDEX ${schema}sobre_uncleared ON sobre_operations (tool, serial) WHERE format = 1;
    CREATE INDEX ${schema}sobre_unfinished ON sobre_operations (tool, serial) WHERE state IN ('running', 'retryable');
    CREATE TABLE ${schema}sobre_claims (
      turn BIGINT PRIMARY KEY, holder TEXT NOT NULL, ended_at BIGINT NOT NULL, locks TEXT NOT NULL);
    CREATE INDEX ${schema}sobre_claims_by_end ON sobre_claims (ended_at);
    CREATE TABLE ${schema}sobre_jobs (
      id TEXT PRIMARY KEY, state TEXT NOT NULL, caller TEXT NOT NULL, revision BIGINT NOT NULL, body TEXT NOT NULL,
      updated_at BIGINT NOT NULL);
    CREATE INDEX ${schema}sobre_jobs_by_state ON sobre_jobs (state);`,
];

/** The SQL that brings a store to the current format. Format 0 is no store at all. */
export function upgradeFrom(format: number, dialect: Dialect): string {
  const changes = CHANGES.slice(format).map((change) => change(dialect));
  return `${changes.join("")} UPDATE sobre_format SET version = ${FORMAT};`;
}

/** The holders of unfinished operations. The store is not upgraded while one of them is alive. */
export const BUSY_HOLDERS: Query = ["SELECT holder FROM sobre_operations WHERE state IN ('running', 'undoing')"];
export const OLDER_RUN = "an earlier version of a tool is running an operation in it";

export function* readFormat(): Generator<Query, unknown, Row[]> {
  return (yield ["SELECT version FROM sobre_format"])[0]?.[0];
}

export function knownFormat(version: unknown, place: string): number {
  if (typeof version !== "number" || version < 1) throw damaged(place, "it has no format version");
  if (version <= FORMAT) return version;
  throw stepFailure("STATE_UNSUPPORTED", "The state in {place} has format {version}, which is newer than this tool.", {
    values: { place, version },
    hint: "Update the tool, or name another place in SOBRE_STATE.",
  });
}
