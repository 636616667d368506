import { Failure } from "../../foundations/contract/failure.ts";
import { stateLost } from "../operations/failures.ts";
import { ADD_PAGE, type Driver, damaged, type PageRow, type Script, unavailable } from "./driver.ts";
import { BUSY_HOLDERS, FORMAT, knownFormat, OLDER_RUN, readFormat, upgradeFrom } from "./format.ts";
import { PostgresSession } from "./postgres-session.ts";

const LOCK_KEY = "hashtextextended('sobre ' || $1, 0)";
/** Claims are short and few beside steps, so one lock for all of them is simpler than retrying and costs little. */
const BEGIN_ALONE = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtextextended('sobre', 0))";
// Messages never show any part of the URL, because a mistyped one can have its password anywhere.
const PLACE = "PostgreSQL";
const DIALECT = { schema: "", serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY" };

/** The shared store. A holder keeps an advisory lock, which the server lets go of when its connection ends. */
export class PostgresDriver implements Driver {
  readonly #losing = new AbortController();
  readonly lost: AbortSignal = this.#losing.signal;
  readonly shared: boolean = true;
  readonly #url: string;
  readonly #isWarm: boolean;
  /** How many pieces of work are using the session. */
  #users = 0;
  #opening: Promise<PostgresSession> | undefined;
  #format = 0;
  #holding = false;
  #committed = false;
  #durable: boolean | undefined;
  /** The server's own setting, which may wait for a standby too. */
  #durability = "on";

  constructor(url: string, isWarm: boolean) {
    this.#url = url;
    this.#isWarm = isWarm;
  }

  read<Result>(script: Script<Result>): Promise<Result | undefined> {
    return this.#use(async (session) => ((await this.#formatOf(session)) ? follow(session, script) : undefined));
  }

  assertUsable(): Promise<void> {
    return this.#use(async (session) => {
      const allowed = (await this.#formatOf(session))
        ? "has_table_privilege('sobre_operations', 'INSERT')"
        : "has_schema_privilege(current_schema(), 'CREATE')";
      const [row] = await session.query([
        `SELECT 1 WHERE ${allowed} AND current_setting('transaction_read_only') = 'off'`,
      ]);
      if (!row) throw unavailable(PLACE, "the schema is missing, or this connection may not write in it");
    });
  }

  hold(holder: string): Promise<void> {
    return this.#use(async (session) => {
      if (this.#holding) return;
      const [setting] = await session.query(["SELECT current_setting('synchronous_commit')"]);
      if (setting?.[0] !== "off") this.#durability = `${setting?.[0]}`;
      if ((await this.#formatOf(session)) < FORMAT) await this.#upgrade(session);
      await session.query([`SELECT pg_advisory_lock(${LOCK_KEY})`, holder]);
      this.#holding = true;
    });
  }

  write<Result>(script: Script<Result>): Promise<Result> {
    return this.#use(async (session) => {
      await this.#setDurable(session, true);
      await session.exec(BEGIN_ALONE);
      const result = await follow(session, script);
      await session.exec("COMMIT");
      this.#committed = true;
      return result;
    });
  }

  append(page: PageRow, durable: boolean): Promise<void> {
    return this.#use(async (session) => {
      await this.#setDurable(session, durable);
      await session.query([ADD_PAGE, ...page]);
    });
  }

  tailOf(): PageRow[] {
    return [];
  }

  isAlive(holder: string): Promise<boolean> {
    return this.#use(async (session) => {
      const [held] = await session.query([`SELECT 1 WHERE NOT pg_try_advisory_xact_lock_shared(${LOCK_KEY})`, holder]);
      return held !== undefined;
    });
  }

  async tidy(): Promise<void> {}

  compact(): Promise<void> {
    return this.#use((session) => session.exec("VACUUM FULL sobre_pages"));
  }

  async close(): Promise<void> {
    const opening = this.#opening;
    const canBeKept = this.#isWarm && this.#users === 0 && !this.lost.aborted;
    // The session may go to another run, so late work from this run must not be able to use it.
    this.#opening = Promise.reject(new Error("the connection has been closed"));
    this.#opening.catch(() => {});
    await opening?.then((session) => (canBeKept ? session.keep() : session.close())).catch(() => {});
  }

  /** 0 if there is no store yet. */
  async #formatOf(session: PostgresSession): Promise<number> {
    if (this.#format === FORMAT) return FORMAT;
    // The catalogue is read as a table, because its cache may not yet know of what another session has just made.
    const [table] = await session.query([
      "SELECT 1 FROM pg_tables WHERE tablename = 'sobre_format' AND schemaname = ANY (current_schemas(false))",
    ]);
    if (table) this.#format = knownFormat(await follow(session, readFormat), PLACE);
    return this.#format;
  }

  async #upgrade(session: PostgresSession): Promise<void> {
    await session.exec(BEGIN_ALONE);
    const format = await this.#formatOf(session);
    if (format < FORMAT) {
      for (const [holder] of format > 0 ? await session.query(BUSY_HOLDERS) : []) {
        if (await this.isAlive(holder as string)) throw unavailable(PLACE, OLDER_RUN);
      }
      await session.exec(upgradeFrom(format, DIALECT));
    }
    await session.exec("COMMIT");
  }

  async #setDurable(session: PostgresSession, durable: boolean): Promise<void> {
    if (durable === this.#durable) return;
    await session.query(["SELECT set_config('synchronous_commit', $1, false)", durable ? this.#durability : "off"]);
    this.#durable = durable;
  }

  /** After any error the run is over, and closing the connection rolls back whatever was open. */
  async #use<Result>(work: (session: PostgresSession) => Promise<Result>): Promise<Result> {
    this.lost.throwIfAborted();
    this.#users++;
    try {
      this.#opening ??= PostgresSession.open(this.#url, (cause) => this.#lose(cause));
      return await work(await this.#opening);
    } catch (error) {
      this.#lose(error);
      throw this.lost.reason;
    } finally {
      this.#users--;
    }
  }

  #lose(error: unknown): void {
    this.#losing.abort(error instanceof Failure ? error : this.#explain(error as NodeJS.ErrnoException));
  }

  /** The driver's error is not kept as a cause, since it can hold the URL. */
  #explain(error: NodeJS.ErrnoException): Failure {
    // A system error names the host, and an unescaped "/" or "@" in a password makes part of it the host or the database.
    const garbled =
      error.code === "ERR_INVALID_URL" || error instanceof URIError || /:\/\/[^/?#]*[/?#].*@/.test(this.#url);
    const reason = garbled
      ? "the URL is not valid or was refused; write special characters in its password as %XX"
      : error.message || `${error.code}`;
    if (this.#committed) return stateLost(reason, undefined);
    // These codes mean an undefined table, an undefined column and corruption.
    const broken = error instanceof SyntaxError || /^(42P01|42703|XX00[12])$/.test(error.code ?? "");
    return (broken ? damaged : unavailable)(PLACE, reason);
  }
}

async function follow<Result>(session: PostgresSession, script: Script<Result>): Promise<Result> {
  const steps = script();
  let next = steps.next();
  while (!next.done) next = steps.next(await session.query(next.value));
  return next.value;
}
