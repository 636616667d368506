import { randomUUID } from "node:crypto";
import type { Bid, Claim, Clearer, Operation, OperationHeader, OperationState, Store } from "../operations/store.ts";
import { endClaim, grant, readClaims } from "./claims.ts";
import { ADD_PAGE, type Driver, type Queries } from "./driver.ts";
import { FORMAT } from "./format.ts";
import { clearOldSecrets } from "./old-secrets.ts";
import { readPages, selectOperations } from "./operation-rows.ts";

const SET_STATE = "UPDATE sobre_operations SET state = $1, holder = $2, updated_at = $3 WHERE serial = $4";

/** The store's behaviour, the same on every database. */
export class SqlStore implements Store {
  readonly lost: AbortSignal;
  readonly shared: boolean;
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
    this.shared = driver.shared;
  }

  find(id: string): Promise<Operation | undefined> {
    return this.#driver.read(() => this.#find(id));
  }

  list(before: number, limit: number): Promise<Operation[]> {
    return this.#select("serial < $2 ORDER BY serial DESC LIMIT $3", before, limit);
  }

  unfinished(): Promise<Operation[]> {
    return this.#select("state IN ('running', 'retryable') ORDER BY serial");
  }

  pages(operation: Operation): AsyncIterable<string> {
    return readPages(this.#driver, operation);
  }

  async claims(after: number): Promise<{ latest: number; claims: Claim[] }> {
    return (await this.#driver.read(() => readClaims(after))) ?? { latest: 0, claims: [] };
  }

  isAlive(holder: string): Promise<boolean> {
    return this.#driver.isAlive(holder);
  }

  assertUsable(): Promise<void> {
    return this.#driver.assertUsable();
  }

  async begin(
    id: string | undefined,
    header: OperationHeader,
    bid: Bid,
    pages: Iterable<string>,
  ): Promise<Operation | undefined> {
    await this.#driver.hold(this.#holder);
    return this.#driver.write(() => this.#begin(id, header, bid, pages));
  }

  async takeOver(operation: Operation, state: OperationState, bid: Bid, pages: Iterable<string>): Promise<boolean> {
    await this.#driver.hold(this.#holder);
    const taken = await this.#driver.write(() => this.#takeOver(operation, state, bid, pages));
    if (taken) await this.#driver.tidy();
    return taken;
  }

  append(page: string, durable: boolean): Promise<void> | void {
    const appended = this.#driver.append([this.#serial, this.#page, page], durable);
    // Counted only after the call, so that a write that throws leaves no gap in the numbers.
    this.#page++;
    return appended;
  }

  commit(pages: Iterable<string>, state: OperationState, last: boolean): Promise<void> {
    return this.#driver.write(() => this.#commit(pages, state, last));
  }

  async remove(operations: readonly Pick<Operation, "serial" | "holder">[]): Promise<number[]> {
    await this.#driver.hold(this.#holder);
    const gone = await this.#driver.write(function* (): Queries<number[]> {
      const serials: number[] = [];
      for (const { serial, holder } of operations) {
        const [row] = yield ["SELECT holder FROM sobre_operations WHERE serial = $1", serial];
        if (row && row[0] !== holder) continue;
        yield ["DELETE FROM sobre_pages WHERE operation = $1", serial];
        yield ["DELETE FROM sobre_operations WHERE serial = $1", serial];
        serials.push(serial);
      }
      return serials;
    });
    await this.#driver.tidy();
    return gone;
  }

  clearOldSecrets(clearerFor: Clearer): Promise<void> {
    return clearOldSecrets(this.#driver, this.#tool, this.#holder, clearerFor);
  }

  close(): Promise<void> {
    return this.#driver.close();
  }

  async #select(condition: string, ...values: number[]): Promise<Operation[]> {
    return (await this.#driver.read(() => selectOperations(this.#tool, condition, ...values))) ?? [];
  }

  *#find(id: string): Queries<Operation | undefined> {
    return (yield* selectOperations(this.#tool, "id = $2", id))[0];
  }

  *#begin(
    given: string | undefined,
    header: OperationHeader,
    bid: Bid,
    pages: Iterable<string>,
  ): Queries<Operation | undefined> {
    if (given !== undefined && (yield* this.#find(given))) return;
    if (!(yield* grant(bid, this.#holder))) return;
    const id = given ?? (yield* this.#assignId());
    yield [
      `INSERT INTO sobre_operations (tool, id, state, holder, header, started_at, updated_at, format)
       VALUES ($1, $2, 'running', $3, $4, $5, $5, ${FORMAT})`,
      ...[this.#tool, id, this.#holder, JSON.stringify(header), Date.now()],
    ];
    const operation = (yield* this.#find(id)) as Operation;
    this.#serial = operation.serial;
    this.#page = 0;
    yield* this.#addPages(pages);
    return operation;
  }

  /** A number is never given twice, even after pruning, and one that a caller chose as a key is passed over. */
  *#assignId(): Queries<string> {
    const [row] = yield ["SELECT last FROM sobre_counters WHERE tool = $1", this.#tool];
    let last = Number(row?.[0] ?? 0) + 1;
    while (yield* this.#find(`op-${last}`)) last++;
    yield ["INSERT INTO sobre_counters VALUES ($1, $2) ON CONFLICT (tool) DO UPDATE SET last = $2", this.#tool, last];
    return `op-${last}`;
  }

  *#takeOver(read: Operation, state: OperationState, bid: Bid, pages: Iterable<string>): Queries<boolean> {
    const now = yield* this.#find(read.id);
    if (now?.holder !== read.holder || now.state !== read.state) return false;
    if (!(yield* grant(bid, this.#holder))) return false;
    const [last] = yield ["SELECT max(number) FROM sobre_pages WHERE operation = $1", now.serial];
    this.#serial = now.serial;
    this.#page = Number(last?.[0]) + 1;
    for (const [serial, number, page] of this.#driver.tailOf(read.holder)) {
      if (serial === this.#serial && number === this.#page) yield* this.#addPages([page]);
    }
    yield* this.#commit(pages, state, false);
    return true;
  }

  *#commit(pages: Iterable<string>, state: OperationState, last: boolean): Queries<void> {
    yield* this.#addPages(pages);
    yield [SET_STATE, state, this.#holder, Date.now(), this.#serial];
    if (last) yield* endClaim(this.#holder);
  }

  *#addPages(pages: Iterable<string>): Queries<void> {
    for (const page of pages) yield [ADD_PAGE, this.#serial, this.#page++, page];
  }
}
