import { closeSync, copyFileSync, mkdtempSync, openSync, readSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Engine, openEngine, type SqlValue, type Statement, withCodeName } from "./engine.ts";

const BUSY_MS = 30_000;
const WAL_HEADER_BYTES = 32;
const READ_TRIES = 50;

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

function usesWal(path: string): boolean {
  const header = Buffer.alloc(19);
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return header[18] === 2;
}

/** Changes whenever a writer touches the database or its log. */
const versionOf = (path: string): string =>
  ["", "-wal"].map((suffix) => statSync(path + suffix, { bigint: true, throwIfNoEntry: false })?.mtimeNs).join();

/**
 * A connection to which database files are attached by name. Detaching closes a file at once, whereas libsql closes a
 * connection's own file only when its statements have been garbage collected. Errors have codes such as `SQLITE_BUSY`.
 */
export class Sqlite {
  readonly #engine: Engine = openEngine();
  readonly #statements = new Map<string, Statement>();
  readonly #attached = new Set<string>();

  /** `busyMs` is how long to wait for another process's transaction. */
  constructor({ busyMs = BUSY_MS }: { busyMs?: number } = {}) {
    this.exec(`PRAGMA busy_timeout = ${busyMs}`);
  }

  exec(sql: string): void {
    try {
      this.#engine.exec(sql);
    } catch (error) {
      throw withCodeName(error);
    }
  }

  /** The rows of a query, as objects. */
  all<Row>(sql: string, values: readonly SqlValue[] = []): Row[] {
    return this.#use(sql, false, (statement) => statement.all(values) as Row[]);
  }

  /** The rows of a query, as arrays. */
  arrays<Row>(sql: string, values: readonly SqlValue[] = []): Row[] {
    return this.#use(sql, true, (statement) => statement.all(values) as Row[]);
  }

  run(sql: string, values: readonly SqlValue[] = []): { changes: number; lastInsertRowid: number } {
    const { changes, lastInsertRowid } = this.#use(sql, false, (statement) => statement.run(values));
    return { changes: Number(changes), lastInsertRowid: Number(lastInsertRowid) };
  }

  /** `rwc` makes the file if it is missing. */
  attach(path: string, name: string, mode: "ro" | "rw" | "rwc" | "immutable"): void {
    const parameters = mode === "immutable" ? "immutable=1" : `mode=${mode}`;
    this.run("ATTACH (?) AS (?)", [`${pathToFileURL(path).href}?${parameters}`, name]);
    this.#attached.add(name);
  }

  detach(name: string): void {
    this.run("DETACH (?)", [name]);
    this.#attached.delete(name);
  }

  /** Commits what `work` does, or rolls it back if it throws. */
  transaction<Result>(begin: "BEGIN" | "BEGIN IMMEDIATE", work: () => Result): Result {
    this.exec(begin);
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } finally {
      this.#rollBack();
    }
  }

  /**
   * Runs `work` in a transaction with a file attached, and makes or changes no file beside it, whatever a killed writer
   * left there. `work` runs again if a writer spoils the read.
   */
  readUntouched<Result>(given: string, name: string, work: () => Result): Result {
    const path = realpathSync(given);
    for (let tries = 1; ; tries++) {
      const before = versionOf(path);
      try {
        const { result, locked } = this.#readOnce(path, name, work);
        if (locked || versionOf(path) === before) return result;
      } catch (error) {
        // A log that vanished while it was being copied was cleared by a writer.
        if (tries >= READ_TRIES || (versionOf(path) === before && codeOf(error) !== "ENOENT")) throw error;
      }
      if (tries >= READ_TRIES) throw Object.assign(new Error("database is locked"), { code: "SQLITE_BUSY" });
    }
  }

  close(): void {
    this.#rollBack();
    for (const name of this.#attached) this.detach(name);
    this.#engine.close();
  }

  #readOnce<Result>(path: string, name: string, work: () => Result): { result: Result; locked: boolean } {
    const read = (file: string, mode: "ro" | "rw" | "immutable"): Result => {
      this.attach(file, name, mode);
      try {
        return this.transaction("BEGIN", work);
      } finally {
        this.detach(name);
      }
    };
    // Applying a log is a write, so that is done to a copy.
    const readCopy = (log: string): Result => {
      const folder = mkdtempSync(join(tmpdir(), "sobre-"));
      try {
        for (const suffix of [log, ""]) copyFileSync(path + suffix, join(folder, `copy${suffix}`));
        return read(join(folder, "copy"), "rw");
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    };

    // Even a read-only connection makes files beside a database in WAL mode.
    if (sizeOf(`${path}-wal`) > WAL_HEADER_BYTES) return { result: readCopy("-wal"), locked: false };
    if (usesWal(path)) return { result: read(path, "immutable"), locked: false };
    try {
      return { result: read(path, "ro"), locked: true };
    } catch (error) {
      if (codeOf(error) !== "SQLITE_READONLY_ROLLBACK") throw error;
      return { result: readCopy("-journal"), locked: false };
    }
  }

  #use<Result>(sql: string, arrays: boolean, use: (statement: Statement) => Result): Result {
    const key = arrays ? `[${sql}` : sql;
    try {
      const statement = this.#statements.get(key) ?? this.#engine.prepare(sql, arrays);
      this.#statements.set(key, statement);
      return use(statement);
    } catch (error) {
      // libsql does not reset a statement that failed.
      this.#statements.delete(key);
      throw withCodeName(error);
    }
  }

  #rollBack(): void {
    if (this.#engine.inTransaction()) this.exec("ROLLBACK");
  }
}
