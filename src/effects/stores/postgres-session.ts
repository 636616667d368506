import type { Socket } from "node:net";
import type pg from "pg";
import { stepFailure } from "../operations/failures.ts";
import type { Query, Row } from "./driver.ts";

const CONNECT_MS = 10_000;
const GOODBYE_MS = 2000;
/** How long a warm process keeps a connection that no run is using. */
const KEPT_MS = 10_000;
const HEARTBEAT_MS = 2000;
/** A holder gives up after this many heartbeats with no answer, well before the server gives up on it. */
const SILENT_BEATS = 10;

// The server frees the lock of a holder that has vanished from the network after about a minute, and never that of
// one that is merely busy. PostgreSQL 12 and 13 have no `idle_session_timeout`.
const SETTINGS = `
  SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
  SET tcp_user_timeout = 60000; SET idle_in_transaction_session_timeout = 60000;
  SELECT set_config('idle_session_timeout', '0', false) WHERE current_setting('idle_session_timeout', true) <> '0'`;

async function loadDriver(): Promise<typeof pg> {
  try {
    return (await import("pg")).default;
  } catch (cause) {
    throw stepFailure("STATE_UNSUPPORTED", "Keeping state in PostgreSQL needs the pg package.", {
      hint: "Install it beside this tool: npm install pg",
      cause,
    });
  }
}

/** Connecting costs more than a whole small run, so a warm process keeps its last session. */
let kept: { session: PostgresSession; expiry: NodeJS.Timeout } | undefined;

function takeKept(): PostgresSession | undefined {
  const { session, expiry } = kept ?? {};
  clearTimeout(expiry);
  kept = undefined;
  return session;
}

/** One connection, never replaced during a run: what the run holds ends with it. */
export class PostgresSession {
  readonly #client: pg.Client;
  readonly #url: string;
  #onLost: ((cause: unknown) => void) | undefined;
  readonly #names = new Map<string, string>();
  #heartbeat: NodeJS.Timeout | undefined;
  /** The queries sent so far. The client takes one at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  #silentBeats = 0;

  private constructor(client: pg.Client, url: string) {
    this.#client = client;
    this.#url = url;
    client.on("error", (cause) => this.#onLost?.(cause));
  }

  static async open(url: string, onLost: (cause: unknown) => void): Promise<PostgresSession> {
    const earlier = takeKept();
    const session = earlier && (await earlier.#wake(url)) ? earlier : await PostgresSession.#connect(url);
    session.#onLost = onLost;
    return session;
  }

  static async #connect(url: string): Promise<PostgresSession> {
    const { Client } = await loadDriver();
    const client = new Client({
      // Given a space, the driver escapes the whole URL, and so spoils the escapes that it already has.
      connectionString: url.replaceAll(" ", "%20"),
      connectionTimeoutMillis: CONNECT_MS,
      fallback_application_name: "sobre",
    });
    const session = new PostgresSession(client, url);
    await client.connect();
    client.connection.stream.on("data", () => {
      session.#silentBeats = 0;
    });
    session.#watch();
    try {
      await session.exec(SETTINGS);
    } catch (error) {
      await session.close();
      throw error;
    }
    return session;
  }

  async exec(sql: string): Promise<void> {
    await this.#send({ text: sql, rowMode: "array" });
  }

  query([text, ...values]: Query): Promise<Row[]> {
    const name = this.#names.get(text) ?? `sobre${this.#names.size}`;
    this.#names.set(text, name);
    return this.#send({ name, text, values, rowMode: "array" });
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.#briefly(this.#client.end());
  }

  /** Lets go of all that the run holds, as closing would, and keeps the connection for the next run. */
  async keep(): Promise<void> {
    this.#onLost = undefined;
    if (!(await this.#briefly(this.exec("SELECT pg_advisory_unlock_all(); RESET synchronous_commit")))) {
      return this.close();
    }
    clearInterval(this.#heartbeat);
    this.#socket.unref();
    void takeKept()?.close();
    kept = { session: this, expiry: setTimeout(() => takeKept()?.close(), KEPT_MS).unref() };
  }

  get #socket(): Socket {
    return this.#client.connection.stream as Socket;
  }

  /** Tells whether a kept session can serve a run. The server may have restarted since the last one. */
  async #wake(url: string): Promise<boolean> {
    this.#socket.ref();
    const isUsable = url === this.#url && (await this.#briefly(this.exec("")));
    if (isUsable) this.#watch();
    else await this.close();
    return isUsable;
  }

  /** Tells whether an exchange succeeded within a time limit, which the client itself does not have. */
  async #briefly(exchange: Promise<void>): Promise<boolean> {
    const limit = setTimeout(() => this.#socket.destroy(), GOODBYE_MS);
    try {
      await exchange;
      return true;
    } catch {
      return false;
    } finally {
      clearTimeout(limit);
    }
  }

  #send(query: pg.QueryArrayConfig): Promise<Row[]> {
    const rows = this.#queue.then(async () => (await this.#client.query(query)).rows);
    this.#queue = rows.catch(() => {});
    return rows;
  }

  /** A cut network gives no error, only silence. */
  #watch(): void {
    this.#heartbeat = setInterval(() => {
      if (++this.#silentBeats > SILENT_BEATS) this.#socket.destroy(new Error("the server stopped answering"));
      else if (this.#silentBeats === 1) this.exec("").catch(() => {});
    }, HEARTBEAT_MS).unref();
  }
}
