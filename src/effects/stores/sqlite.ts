import { accessSync, constants, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { Failure } from "../../foundations/contract/failure.ts";
import { makeFolder } from "../operations/durable-folders.ts";
import { stateLost } from "../operations/failures.ts";
import {
  assertFormat,
  type Driver,
  damaged,
  type Query,
  type Row,
  type Script,
  tables,
  unavailable,
} from "./driver.ts";
import { readUntouched, SqliteFile } from "./sqlite-file.ts";

const FILE = "operations.db";
const PRIVATE = { mode: 0o600 };
const codeOf = (error: unknown): string => (error as { code?: string }).code ?? "";
const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;

/**
 * The embedded store. A holder keeps an exclusive SQLite lock on an empty file of its own, which the kernel lets go
 * of however the process ends.
 */
export class SqliteDriver implements Driver {
  readonly lost: AbortSignal = new AbortController().signal;
  readonly #folder: string;
  /** How messages name the folder. */
  readonly #place: string;
  #file: SqliteFile | undefined;
  #held: { lock: SqliteFile; holder: string } | undefined;
  #durable: boolean | undefined;
  #committed = false;

  constructor(folder: string, place: string) {
    this.#folder = folder;
    this.#place = place;
  }

  async read<Result>(script: Script<Result>): Promise<Result | undefined> {
    const path = join(this.#folder, FILE);
    const place = this.#place;
    return this.#guard(() => {
      if (this.#file) return this.#file.transact("BEGIN", script);
      if (!exists(path)) return undefined;
      return readUntouched(path, function* (): Generator<Query, Result, Row[]> {
        const [table] = yield ["SELECT 1 FROM state.sqlite_master WHERE name = 'sobre_format'"];
        assertFormat(table && (yield ["SELECT version FROM sobre_format"])[0]?.[0], place);
        return yield* script();
      });
    });
  }

  async assertUsable(): Promise<void> {
    const made = await this.#isMade();
    this.#guard(() => {
      let nearest = this.#folder;
      while (!exists(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
      // The trailing dot makes a file in the folder's place fail too.
      accessSync(`${nearest}${sep}.`, constants.W_OK | constants.X_OK);
      if (made) accessSync(join(this.#folder, FILE), constants.W_OK);
    });
  }

  async hold(holder: string): Promise<void> {
    if (this.#held) return;
    // A store that is damaged or newer is refused before anything is made beside it.
    const made = await this.#isMade();
    this.#guard(() => {
      // SQLite syncs the folder that it writes in, but not that folder's own name.
      makeFolder(this.#folder, { mode: 0o700 });
      if (!made) this.#create();
      this.#file ??= new SqliteFile(join(this.#folder, FILE), "mode=rw");
      // macOS syncs to the disk itself only when asked.
      this.#file.exec("PRAGMA fullfsync = ON");
      this.#held = { lock: this.#lock(holder), holder };
    });
  }

  async write<Result>(script: Script<Result>): Promise<Result> {
    const result = this.#guard(() => this.#writer(true).transact("BEGIN IMMEDIATE", script));
    this.#committed = true;
    return result;
  }

  writeOne(query: Query, durable: boolean): void {
    this.#guard(() => this.#writer(durable).query(query));
  }

  async isAlive(holder: string): Promise<boolean> {
    const path = this.#lockPath(holder);
    if (!exists(path)) return false;
    try {
      // Attaching reads the schema, which an exclusive lock forbids.
      new SqliteFile(path, "mode=ro", 0).close();
      return false;
    } catch (error) {
      if (codeOf(error).startsWith("SQLITE_BUSY")) return true;
      if (!exists(path)) return false;
      throw this.#explain(error);
    }
  }

  bury(holder: string): void {
    rmSync(this.#lockPath(holder), { force: true });
  }

  async close(): Promise<void> {
    this.#file?.close();
    this.#held?.lock.close();
    if (this.#held) this.bury(this.#held.holder);
    this.#file = this.#held = undefined;
  }

  async #isMade(): Promise<boolean> {
    const rows = await this.read(function* (): Generator<Query, Row[], Row[]> {
      return yield ["SELECT 1"];
    });
    return rows !== undefined;
  }

  /** Builds the store under another name, one process at a time, so that nobody ever sees half of one. */
  #create(): void {
    const [path, draft] = [join(this.#folder, FILE), join(this.#folder, `${FILE}.new`)];
    const lock = this.#lock("new");
    try {
      if (!exists(path)) {
        writeFileSync(draft, "", PRIVATE);
        const file = new SqliteFile(draft, "mode=rw");
        try {
          file.exec("PRAGMA state.journal_mode = OFF");
          file.exec(`BEGIN; ${tables("state.", "INTEGER PRIMARY KEY AUTOINCREMENT")} COMMIT`);
          file.exec("PRAGMA state.journal_mode = WAL");
        } finally {
          file.close();
        }
        renameSync(draft, path);
      }
    } finally {
      lock.close();
    }
    // Once the store exists, it no longer matters whether two processes lock the same file.
    this.bury("new");
  }

  #lock(name: string): SqliteFile {
    const path = this.#lockPath(name);
    writeFileSync(path, "", { ...PRIVATE, flag: "a" });
    const lock = new SqliteFile(path, "mode=rwc");
    lock.exec("PRAGMA state.journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  }

  /** In WAL mode a NORMAL commit outlives the process, and a FULL one also syncs every commit before it. */
  #writer(durable: boolean): SqliteFile {
    const file = this.#file as SqliteFile;
    if (durable !== this.#durable) file.exec(`PRAGMA state.synchronous = ${durable ? "FULL" : "NORMAL"}`);
    this.#durable = durable;
    return file;
  }

  #lockPath(holder: string): string {
    return join(this.#folder, `${encodeURIComponent(holder)}.lock`);
  }

  #guard<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(error: unknown): Failure {
    if (error instanceof Failure) return error;
    // A system error's message ends with the full path.
    const reason = (error as Error).message.replace(/, \w+ '.*/s, "");
    if (this.#committed) return stateLost(reason, error);
    const broken = error instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(codeOf(error));
    return (broken ? damaged : unavailable)(this.#place, reason, error);
  }
}
