import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type Database from "libsql";
import type { Query, Row, Script } from "./driver.ts";

const BUSY_MS = 30_000;
const require = createRequire(import.meta.url);

/**
 * A database file, attached as `state` to an empty connection. libsql closes a connection's own file only when its
 * statements have been garbage collected, whereas detaching closes the file at once.
 */
export class SqliteFile {
  readonly #connection: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  /** `parameters` are those of SQLite's file: URIs. */
  constructor(path: string, parameters: string, busyMs: number = BUSY_MS) {
    // Loaded only now, so that a dry run with no store yet does not pay for it.
    const Connection: typeof Database = require("libsql");
    this.#connection = new Connection(":memory:");
    this.exec(`PRAGMA busy_timeout = ${busyMs}`);
    this.query(["ATTACH $1 AS state", `${pathToFileURL(path).href}?${parameters}`]);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  query([sql, ...values]: Query): Row[] {
    const reads = sql.startsWith("SELECT") || sql.startsWith("PRAGMA");
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql.replaceAll("$", "?"));
      this.#statements.set(sql, reads ? statement.raw() : statement);
    }
    if (reads) return statement.all(values) as Row[];
    statement.run(values);
    return [];
  }

  transact<Result>(begin: "BEGIN" | "BEGIN IMMEDIATE", script: Script<Result>): Result {
    this.exec(begin);
    try {
      const steps = script();
      let next = steps.next();
      while (!next.done) next = steps.next(this.query(next.value));
      this.exec("COMMIT");
      return next.value;
    } finally {
      this.#rollBack();
    }
  }

  close(): void {
    this.#rollBack();
    this.exec("DETACH state");
    this.#connection.close();
  }

  #rollBack(): void {
    if (this.#connection.inTransaction) this.exec("ROLLBACK");
  }
}

function readAs<Result>(path: string, parameters: string, script: Script<Result>): Result {
  const file = new SqliteFile(path, parameters);
  try {
    return file.transact("BEGIN", script);
  } finally {
    file.close();
  }
}

function readCopy<Result>(path: string, script: Script<Result>): Result {
  const folder = mkdtempSync(join(tmpdir(), "sobre-"));
  try {
    for (const suffix of ["", "-wal"]) copyFileSync(path + suffix, join(folder, `copy${suffix}`));
    return readAs(join(folder, "copy"), "mode=rw", script);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Reads a database in WAL mode without making or changing a file, which a plain read-only connection would do. */
export function readUntouched<Result>(path: string, script: Script<Result>): Result {
  const logSize = (): number => statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  const version = (): string => `${statSync(path, { bigint: true }).mtimeNs} ${existsSync(`${path}-shm`)}`;
  // A writer that opens, closes or checkpoints meanwhile can spoil a read, which is then made again.
  for (let tries = 1; ; tries++) {
    const before = version();
    const logged = logSize() > 0;
    try {
      if (logged && existsSync(`${path}-shm`)) return readAs(path, "mode=ro&readonly_shm=1", script);
      const result = logged ? readCopy(path, script) : readAs(path, "immutable=1", script);
      if (version() === before) return result;
    } catch (error) {
      if (tries >= 50 || (tries >= 3 && version() === before)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, tries * 5);
    }
  }
}
