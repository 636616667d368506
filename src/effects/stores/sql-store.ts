import { randomUUID } from "node:crypto";
import { resourceDigest } from "../operations/header.ts";
import type { Header, Operation, Sighting, State, Store } from "../operations/store.ts";
import type { Driver, Query, Row } from "./driver.ts";

type Steps<Result> = Generator<Query, Result, Row[]>;

const OPERATIONS = "SELECT serial, id, state, holder, header, started_at, updated_at FROM sobre_operations";
const ADD_PAGE = "INSERT INTO sobre_pages VALUES ($1, $2, $3)";

function toOperation([serial, id, state, holder, header, startedAt, updatedAt]: Row): Operation {
  return {
    serial: Number(serial),
    id: id as string,
    state: state as State,
    holder: holder as string,
    header: JSON.parse(header as string),
    startedAt: Number(startedAt),
    updatedAt: Number(updatedAt),
  };
}

function* sight(resources: Iterable<string>): Steps<Sighting> {
  const seen = new Map<string, string | undefined>();
  for (const resource of resources) {
    const [row] = yield ["SELECT holder FROM sobre_resources WHERE digest = $1", resourceDigest(resource)];
    seen.set(resource, row?.[0] as string | undefined);
  }
  return seen;
}

function* isUnchanged(seen: Sighting): Steps<boolean> {
  const now = yield* sight(seen.keys());
  return [...seen].every(([resource, holder]) => now.get(resource) === holder);
}

/** The store's behaviour, the same on every database. */
export class SqlStore implements Store {
  readonly lost: AbortSignal;
  readonly #driver: Driver;
  readonly #tool: string;
  readonly #holder = randomUUID();
  /** The operation taken, and the number of its next page. */
  #serial = 0;
  #page = 0;

  constructor(driver: Driver, tool: string) {
    this.#driver = driver;
    this.#tool = tool;
    this.lost = driver.lost;
  }

  find(id: string): Promise<Operation | undefined> {
    return this.#driver.read(() => this.#find(id));
  }

  list(before: number, limit: number): Promise<Operation[]> {
    return this.#select("serial < $2 ORDER BY serial DESC LIMIT $3", before, limit);
  }

  running(): Promise<Operation[]> {
    return this.#select("state = 'running' ORDER BY serial");
  }

  async pages({ serial }: Operation): Promise<string[]> {
    const rows = await this.#driver.read(function* (): Steps<Row[]> {
      return yield ["SELECT entries FROM sobre_pages WHERE operation = $1 ORDER BY number", serial];
    });
    return rows?.map(([entries]) => entries as string) ?? [];
  }

  async sight(resources: readonly string[]): Promise<Sighting> {
    const seen = resources.length > 0 ? await this.#driver.read(() => sight(resources)) : undefined;
    return seen ?? new Map(resources.map((resource) => [resource, undefined]));
  }

  isAlive(holder: string): Promise<boolean> {
    return this.#driver.isAlive(holder);
  }

  assertUsable(): Promise<void> {
    return this.#driver.assertUsable();
  }

  async begin(
    id: string | undefined,
    header: Header,
    seen: Sighting,
    pages: Iterable<string>,
  ): Promise<Operation | undefined> {
    await this.#driver.hold(this.#holder);
    return this.#driver.write(() => this.#begin(id, header, seen, pages));
  }

  async takeOver(operation: Operation, state: State, seen: Sighting, pages: Iterable<string>): Promise<boolean> {
    await this.#driver.hold(this.#holder);
    return this.#driver.write(() => this.#takeOver(operation, state, seen, pages));
  }

  append(page: string, durable: boolean): Promise<void> | void {
    return this.#driver.writeOne([ADD_PAGE, this.#serial, this.#page++, page], durable);
  }

  finish(page: string, state: State): Promise<void> {
    const [serial, number] = [this.#serial, this.#page++];
    return this.#driver.write(function* () {
      yield [ADD_PAGE, serial, number, page];
      yield ["UPDATE sobre_operations SET state = $1, updated_at = $2 WHERE serial = $3", state, Date.now(), serial];
    });
  }

  async remove(operations: readonly Pick<Operation, "serial" | "holder">[]): Promise<number[]> {
    const driver = this.#driver;
    const own = this.#holder;
    await driver.hold(own);
    return driver.write(function* () {
      const removed: number[] = [];
      for (const { serial, holder } of operations) {
        const [row] = yield ["SELECT holder FROM sobre_operations WHERE serial = $1", serial];
        if (row && row[0] !== holder) continue;
        yield ["DELETE FROM sobre_pages WHERE operation = $1", serial];
        yield ["DELETE FROM sobre_operations WHERE serial = $1", serial];
        if (holder !== own) driver.bury(holder);
        removed.push(serial);
      }
      return removed;
    });
  }

  close(): Promise<void> {
    return this.#driver.close();
  }

  async #select(condition: string, ...values: number[]): Promise<Operation[]> {
    const query: Query = [`${OPERATIONS} WHERE tool = $1 AND ${condition}`, this.#tool, ...values];
    const found = await this.#driver.read(function* () {
      return (yield query).map(toOperation);
    });
    return found ?? [];
  }

  *#find(id: string): Steps<Operation | undefined> {
    const [row] = yield [`${OPERATIONS} WHERE tool = $1 AND id = $2`, this.#tool, id];
    return row && toOperation(row);
  }

  *#begin(
    given: string | undefined,
    header: Header,
    seen: Sighting,
    pages: Iterable<string>,
  ): Steps<Operation | undefined> {
    if (!(yield* isUnchanged(seen)) || (given !== undefined && (yield* this.#find(given)))) return;
    const id = given ?? (yield* this.#assignId());
    yield [
      `INSERT INTO sobre_operations (tool, id, state, holder, header, started_at, updated_at)
       VALUES ($1, $2, 'running', $3, $4, $5, $5)`,
      ...[this.#tool, id, this.#holder, JSON.stringify(header), Date.now()],
    ];
    const operation = (yield* this.#find(id)) as Operation;
    yield* this.#take(operation.serial, 0, seen, pages);
    return operation;
  }

  /** A number is never given twice, even after pruning, and one that a caller chose as a key is passed over. */
  *#assignId(): Steps<string> {
    const [row] = yield ["SELECT last FROM sobre_counters WHERE tool = $1", this.#tool];
    let last = Number(row?.[0] ?? 0) + 1;
    while (yield* this.#find(`op-${last}`)) last++;
    yield ["INSERT INTO sobre_counters VALUES ($1, $2) ON CONFLICT (tool) DO UPDATE SET last = $2", this.#tool, last];
    return `op-${last}`;
  }

  *#takeOver(read: Operation, state: State, seen: Sighting, pages: Iterable<string>): Steps<boolean> {
    const now = yield* this.#find(read.id);
    if (now?.holder !== read.holder || now.state !== read.state || !(yield* isUnchanged(seen))) return false;
    yield [
      "UPDATE sobre_operations SET state = $1, holder = $2, updated_at = $3 WHERE serial = $4",
      ...[state, this.#holder, Date.now(), now.serial],
    ];
    const [last] = yield ["SELECT max(number) FROM sobre_pages WHERE operation = $1", now.serial];
    yield* this.#take(now.serial, Number(last?.[0]) + 1, seen, pages);
    this.#driver.bury(read.holder);
    return true;
  }

  *#take(serial: number, nextPage: number, seen: Sighting, pages: Iterable<string>): Steps<void> {
    [this.#serial, this.#page] = [serial, nextPage];
    for (const resource of seen.keys()) {
      yield [
        "INSERT INTO sobre_resources VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET holder = $2",
        ...[resourceDigest(resource), this.#holder],
      ];
    }
    for (const page of pages) yield [ADD_PAGE, serial, this.#page++, page];
  }
}
