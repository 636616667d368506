// Node's own SQLite where there is one, and libsql elsewhere, behind one small interface.
import { createRequire } from "node:module";
import type Database from "libsql";

export type SqlValue = string | number | null;

export interface Statement {
  all(values: readonly SqlValue[]): unknown[];
  run(values: readonly SqlValue[]): { changes: number | bigint; lastInsertRowid: number | bigint };
}

export interface Engine {
  exec(sql: string): void;
  /** With `arrays`, a row is an array and not an object. */
  prepare(sql: string, arrays: boolean): Statement;
  inTransaction(): boolean;
  close(): void;
}

interface BuiltInDatabase {
  readonly isTransaction: boolean;
  exec(sql: string): void;
  prepare(sql: string): {
    all(...values: SqlValue[]): unknown[];
    run(...values: SqlValue[]): ReturnType<Statement["run"]>;
    setReturnArrays(on: boolean): void;
  };
  close(): void;
}

interface BuiltInModule {
  DatabaseSync: new (path: string) => BuiltInDatabase;
  StatementSync: { prototype: object };
}

const require = createRequire(import.meta.url);

function loadBuiltIn(): BuiltInModule | undefined {
  const { emitWarning } = process;
  // Node.js 22 and 24 call the module experimental on stderr, which a tool's user can do nothing about.
  process.emitWarning = () => {};
  try {
    const sqlite = process.getBuiltinModule("node:sqlite") as BuiltInModule | undefined;
    // Releases without this method also lack `isTransaction`, and do not read file: URIs.
    return sqlite && "setReturnArrays" in sqlite.StatementSync.prototype ? sqlite : undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

function builtInEngine(database: BuiltInDatabase): Engine {
  return {
    exec: (sql) => database.exec(sql),
    prepare(sql, arrays) {
      const statement = database.prepare(sql);
      statement.setReturnArrays(arrays);
      return { all: (values) => statement.all(...values), run: (values) => statement.run(...values) };
    },
    inTransaction: () => database.isTransaction,
    close: () => database.close(),
  };
}

/**
 * libsql asks twice which C library the system has, and trusts the second answer. The first question is a whole diagnostic
 * report, which waits for every thread and looks up the host of every open socket, so it gets an empty one.
 */
function loadLibsql(): typeof Database {
  const { report } = process;
  const { getReport } = report;
  report.getReport = (): object => {
    report.getReport = getReport;
    return {};
  };
  try {
    return require("libsql");
  } finally {
    report.getReport = getReport;
  }
}

function libsqlEngine(): Engine {
  const Connection = loadLibsql();
  const database = new Connection(":memory:");
  return {
    exec: (sql) => void database.exec(sql),
    prepare: (sql, arrays) => (arrays ? database.prepare(sql).raw() : database.prepare(sql)),
    inTransaction: () => database.inTransaction,
    close: () => void database.close(),
  };
}

/** A connection to an empty database in memory. */
export function openEngine(): Engine {
  const builtIn = loadBuiltIn();
  return builtIn ? builtInEngine(new builtIn.DatabaseSync(":memory:")) : libsqlEngine();
}

/** SQLite's primary result codes, by number. */
const RESULT_CODES = `OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL
  CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`.split(/\s+/);
/** The extended codes that callers tell apart: a journal that cannot be rolled back, and the ways to meet a full disk. */
const EXTENDED_CODES: Record<number, string> = {
  776: "READONLY_ROLLBACK",
  778: "IOERR_WRITE",
  1034: "IOERR_FSYNC",
  1290: "IOERR_DIR_FSYNC",
  1546: "IOERR_TRUNCATE",
};

/** Node's module gives a number where libsql gives a name such as `SQLITE_BUSY`. */
export function withCodeName(error: unknown): unknown {
  const { errcode } = error as { errcode?: number };
  if (errcode === undefined) return error;
  const name = EXTENDED_CODES[errcode] ?? RESULT_CODES[errcode & 0xff];
  return Object.assign(error as Error, { code: `SQLITE_${name}` });
}
