import type pg from "pg";
import { stepFailure } from "../operations/failures.ts";
import type { Query, Row } from "./driver.ts";

const CONNECT_MS = 10_000;
const GOODBYE_MS = 2000;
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

/** One connection, never replaced: what a run holds ends with it. */
export class PostgresSession {
  readonly #client: pg.Client;
  readonly #names = new Map<string, string>();
  #heartbeat: NodeJS.Timeout | undefined;
  /** The queries sent so far. The client takes one at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(client: pg.Client) {
    this.#client = client;
  }

  static async open(url: string, onLost: (cause: unknown) => void): Promise<PostgresSession> {
    const { Client } = await loadDriver();
    const client = new Client({
      // Given a space, the driver escapes the whole URL, and so spoils the escapes that it already has.
      connectionString: url.replaceAll(" ", "%20"),
      connectionTimeoutMillis: CONNECT_MS,
      fallback_application_name: "sobre",
    });
    client.on("error", onLost);
    await client.connect();
    const session = new PostgresSession(client);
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
    // The client waits, with no limit, for the server to hang up.
    const limit = setTimeout(() => this.#client.connection.stream.destroy(), GOODBYE_MS);
    await this.#client.end();
    clearTimeout(limit);
  }

  #send(query: pg.QueryArrayConfig): Promise<Row[]> {
    const rows = this.#queue.then(async () => (await this.#client.query(query)).rows);
    this.#queue = rows.catch(() => {});
    return rows;
  }

  /** A cut network gives no error, only silence. */
  #watch(): void {
    const { stream } = this.#client.connection;
    let silentBeats = 0;
    stream.on("data", () => {
      silentBeats = 0;
    });
    this.#heartbeat = setInterval(() => {
      if (++silentBeats > SILENT_BEATS) stream.destroy(new Error("the server stopped answering"));
      else if (silentBeats === 1) this.exec("").catch(() => {});
    }, HEARTBEAT_MS).unref();
  }
}
