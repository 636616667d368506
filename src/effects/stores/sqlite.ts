import { accessSync, constants, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { Failure } from "../../foundations/contract/failure.ts";
import { stateLost, stepFailure } from "../operations/failures.ts";
import { Sqlite } from "../sqlite/connection.ts";
import {
  ADD_PAGE,
  type Driver,
  damaged,
  type PageRow,
  type Query,
  type Row,
  reasonOf,
  type Script,
  unavailable,
  type Value,
} from "./driver.ts";
import { FORMAT, knownFormat, readFormat } from "./format.ts";
import { isPresent, removeLockFile, showPresence } from "./presence.ts";
import { makePrivateFolder, otherOwnerOf } from "./private-files.ts";
import { FILE, setUp } from "./sqlite-setup.ts";
import { readTail, Tail, tailPath } from "./tail.ts";

// EXTRA also syncs the removal of the rollback journal, which is the commit. macOS syncs to the disk only when asked.
const WRITER_SETTINGS = "PRAGMA state.synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA state.secure_delete = ON";
const HOLDER_FILE = /^([0-9a-f-]{36})\.(?:lock|tail)$/;

const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;

function ask(database: Sqlite, [text, ...given]: Query): Row[] {
  const values: Value[] = [];
  const sql = text.replace(/\$(\d+)/g, (_, number) => {
    values.push(given[number - 1] as Value);
    return "?";
  });
  if (sql.startsWith("SELECT")) return database.arrays(sql, values);
  database.run(sql, values);
  return [];
}

function follow<Result>(database: Sqlite, script: Script<Result>): Result {
  const steps = script();
  let next = steps.next();
  while (!next.done) next = steps.next(ask(database, next.value));
  return next.value;
}

/** The embedded store. It uses SQLite's rollback journal, which holds no lock between transactions. */
export class SqliteDriver implements Driver {
  readonly lost: AbortSignal = new AbortController().signal;
  readonly shared: boolean = false;
  readonly #folder: string;
  readonly #path: string;
  /** How messages name the folder. */
  readonly #place: string;
  /** Opened only when there is a store, so that a first dry run does not load SQLite. */
  #database: Sqlite | undefined;
  #held: { tail: Tail; leave(): void } | undefined;
  #committed = false;

  constructor(folder: string, place: string) {
    this.#folder = folder;
    this.#path = join(folder, FILE);
    this.#place = place;
  }

  async read<Result>(script: Script<Result>): Promise<Result | undefined> {
    return this.#guard(() => {
      if (!this.#held && !exists(this.#path)) return undefined;
      const database = this.#open();
      if (this.#held) return database.transaction("BEGIN", () => follow(database, script));
      return database.readUntouched(this.#path, "state", () => {
        const [table] = ask(database, ["SELECT 1 FROM state.sqlite_master WHERE name = 'sobre_format'"]);
        knownFormat(table && follow(database, readFormat), this.#place);
        return follow(database, script);
      });
    });
  }

  async assertUsable(): Promise<void> {
    const format = await this.read(readFormat);
    this.#guard(() => {
      let nearest = this.#folder;
      while (!exists(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
      // The trailing dot makes a file in the folder's place fail too.
      accessSync(`${nearest}${sep}.`, constants.W_OK | constants.X_OK);
      if (format) accessSync(this.#path, constants.W_OK);
    });
  }

  async hold(holder: string): Promise<void> {
    if (this.#held) return;
    // A store that is damaged or newer is refused before anything is made beside it.
    const format = await this.read(readFormat);
    try {
      makePrivateFolder(this.#folder);
      // Under sudo, a step would make this folder with root as its owner.
      if (otherOwnerOf(this.#folder)) makePrivateFolder(join(this.#folder, "vaults"));
      if (format !== FORMAT) setUp(this.#folder, this.#place);
      const leave = await showPresence(this.#folder, holder);
      this.#held = { tail: new Tail(this.#folder, holder), leave };
      this.#open().attach(this.#path, "state", "rw");
      this.#open().exec(WRITER_SETTINGS);
    } catch (error) {
      await this.close();
      throw this.#explain(error);
    }
  }

  async write<Result>(script: Script<Result>): Promise<Result> {
    return this.#commit(script);
  }

  append(page: PageRow, durable: boolean): void {
    const tail = this.#held?.tail as Tail;
    this.#guard(() => tail.append(page, durable));
    if (tail.isFull) this.#commit(function* () {});
  }

  tailOf(holder: string): PageRow[] {
    return this.#guard(() => readTail(this.#folder, holder));
  }

  isAlive(holder: string): Promise<boolean> {
    return isPresent(this.#folder, holder).catch((error) => Promise.reject(this.#explain(error)));
  }

  async tidy(): Promise<void> {
    const names = this.#guard(() => readdirSync(this.#folder));
    for (const holder of new Set(names.flatMap((name) => HOLDER_FILE.exec(name)?.[1] ?? []))) {
      if (await this.isAlive(holder)) continue;
      this.#guard(() => {
        const [needed] = ask(this.#open(), ["SELECT 1 FROM sobre_operations WHERE holder = $1", holder]);
        if (needed) return;
        rmSync(tailPath(this.#folder, holder), { force: true });
        removeLockFile(this.#folder, holder);
      });
    }
  }

  async compact(): Promise<void> {
    this.#guard(() => this.#open().exec("VACUUM state"));
  }

  async close(): Promise<void> {
    this.#held?.tail.close();
    this.#held?.leave();
    this.#database?.close();
    this.#database = this.#held = undefined;
  }

  #open(): Sqlite {
    this.#database ??= new Sqlite();
    return this.#database;
  }

  /** Every transaction begins by moving the tail into the database. */
  #commit<Result>(script: Script<Result>): Result {
    const database = this.#open();
    const tail = this.#held?.tail as Tail;
    const result = this.#guard(() =>
      database.transaction("BEGIN IMMEDIATE", () => {
        for (const page of tail.pages) ask(database, [ADD_PAGE, ...page]);
        return follow(database, script);
      }),
    );
    tail.startOver();
    this.#committed = true;
    return result;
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
    const { code = "" } = error as NodeJS.ErrnoException;
    let reason = reasonOf(error as Error);
    if (code === "MODULE_NOT_FOUND") return stepFailure("STATE_UNSUPPORTED", "{reason}", { values: { reason } });
    // SQLite says no more than "disk I/O error" when it meets a full disk in a sync, or a quota.
    if (code.startsWith("SQLITE_IOERR")) reason += ". The disk may be full, or over its quota.";
    if (this.#committed) return stateLost(reason, error);
    const broken = error instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(code);
    return (broken ? damaged : unavailable)(this.#place, reason, error);
  }
}
