// A gateway's approvals and running work, as rows of the operations store. Unlike a run, a gateway lives for days.
import { randomInt, randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Driver, Queries, Query, Row } from "./driver.ts";
import { readFormat } from "./format.ts";

/** The first format that has the table. */
const FIRST_FORMAT = 2;
/** The version of a row's body. Rows of any other are left alone. */
const BODY_FORMAT = 1;
const SELECT = "SELECT revision, body FROM sobre_jobs";

interface Keyed {
  id: string;
  state: string;
  caller: string;
  revision?: number | undefined;
}

interface Connection {
  driver: Driver;
  holder: string;
  holding: boolean;
}

function* isCurrent({ id, revision }: Keyed): Queries<boolean> {
  const [row] = yield ["SELECT revision FROM sobre_jobs WHERE id = $1", id];
  return (row && Number(row[0])) === revision;
}

export class JobRows<Job extends Keyed> {
  readonly #open: () => Promise<Driver>;
  /** One connection serves every call, and a transaction must have it to itself. */
  readonly #inTurn = pLimit(1);
  #connection: Connection | undefined;

  constructor(open: () => Promise<Driver>) {
    this.#open = open;
  }

  async get<Kept extends Keyed = Job>(id: string): Promise<Kept | undefined> {
    return this.#jobsIn<Kept>(await this.#read([`${SELECT} WHERE id = $1`, id]))[0];
  }

  async list(state: Job["state"]): Promise<Job[]> {
    return this.#jobsIn(await this.#read([`${SELECT} WHERE state = $1 ORDER BY updated_at`, state]));
  }

  async count(state: Job["state"], caller: string): Promise<number> {
    const [row] = await this.#read(["SELECT count(*) FROM sobre_jobs WHERE state = $1 AND caller = $2", state, caller]);
    return Number(row?.[0] ?? 0);
  }

  put<Kept extends Keyed = Job>(given: Kept): Promise<Kept | undefined> {
    // Random, so that a row that was removed and made again is never taken for the one that was read.
    const job = { ...given, revision: randomInt(2 ** 47) };
    const body = JSON.stringify({ format: BODY_FORMAT, job: { ...job, revision: undefined } });
    return this.#write(function* () {
      if (!(yield* isCurrent(given))) return undefined;
      yield ["DELETE FROM sobre_jobs WHERE id = $1", job.id];
      const values = [job.id, job.state, job.caller, job.revision, body, Date.now()];
      yield ["INSERT INTO sobre_jobs VALUES ($1, $2, $3, $4, $5, $6)", ...values];
      return job;
    });
  }

  remove({ id, revision = -1 }: Keyed): Promise<void> {
    return this.#write(function* () {
      yield ["DELETE FROM sobre_jobs WHERE id = $1 AND revision = $2", id, revision];
    });
  }

  async expire(before: number): Promise<void> {
    const old = "FROM sobre_jobs WHERE updated_at < $1 AND state <> 'running'";
    if ((await this.#read([`SELECT 1 ${old} LIMIT 1`, before])).length === 0) return;
    await this.#write(function* () {
      yield [`DELETE ${old}`, before];
    });
  }

  holder(): Promise<string> {
    return this.#use(true, async ({ holder }) => holder);
  }

  isAlive(holder: string): Promise<boolean> {
    return this.#use(false, ({ driver }) => driver.isAlive(holder));
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#disconnect());
  }

  #jobsIn<Kept = Job>(rows: Row[]): Kept[] {
    return rows.flatMap(([revision, body]) => {
      const { format, job } = JSON.parse(body as string);
      return format === BODY_FORMAT ? { ...job, revision: Number(revision) } : [];
    });
  }

  #read(query: Query): Promise<Row[]> {
    return this.#use(false, async ({ driver, holding }) => {
      const rows = await driver.read(function* (): Queries<Row[]> {
        return holding || Number(yield* readFormat()) >= FIRST_FORMAT ? yield query : [];
      });
      return rows ?? [];
    });
  }

  #write<Result>(script: () => Queries<Result>): Promise<Result> {
    return this.#use(true, ({ driver }) => driver.write(script));
  }

  /** Only work that `holds` creates the store. A lost connection is opened again, as a new holder. */
  #use<Result>(holds: boolean, work: (connection: Connection) => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      if (this.#connection?.driver.lost.aborted) await this.#disconnect();
      this.#connection ??= { driver: await this.#open(), holder: randomUUID(), holding: false };
      const connection = this.#connection;
      if (holds && !connection.holding) {
        await connection.driver.hold(connection.holder);
        connection.holding = true;
      }
      return work(connection);
    });
  }

  async #disconnect(): Promise<void> {
    await this.#connection?.driver.close();
    this.#connection = undefined;
  }
}
