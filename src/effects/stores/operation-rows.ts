// Reading the tables of operations and of their pages.
import type { Operation, OperationState } from "../operations/store.ts";
import type { Driver, Queries, Row, Value } from "./driver.ts";

/** How much of a journal is read at once. */
const READ_BYTES = 2_000_000;
const READ_PAGES = 4000;

function toOperation([serial, id, state, holder, header, startedAt, updatedAt]: Row): Operation {
  return {
    serial: Number(serial),
    id: id as string,
    state: state as OperationState,
    holder: holder as string,
    header: JSON.parse(header as string),
    startedAt: Number(startedAt),
    updatedAt: Number(updatedAt),
  };
}

/** `$1` is the tool, so the condition's own values start at `$2`. */
export function* selectOperations(tool: string, condition: string, ...values: Value[]): Queries<Operation[]> {
  const columns = "serial, id, state, holder, header, started_at, updated_at";
  const rows = yield [`SELECT ${columns} FROM sobre_operations WHERE tool = $1 AND ${condition}`, tool, ...values];
  return rows.map(toOperation);
}

/** Pages are numbered from 0, with no gap. */
function* somePages(serial: number, first: number): Queries<string[]> {
  const from = "FROM sobre_pages WHERE operation = $1 AND number >= $2 ORDER BY number LIMIT $3";
  let count = 0;
  let bytes = 0;
  for (const [size] of yield [`SELECT octet_length(entries) ${from}`, serial, first, READ_PAGES]) {
    bytes += Number(size);
    if (count === 0 || bytes <= READ_BYTES) count++;
  }
  return (yield [`SELECT entries ${from}`, serial, first, count]).map(([page]) => page as string);
}

export async function* readPages(driver: Driver, { serial, holder }: Operation): AsyncGenerator<string> {
  // The tail is read first, because its pages may move into the table meanwhile but never the other way.
  const tail = driver.tailOf(holder);
  let next = 0;
  for (;;) {
    const pages = (await driver.read(() => somePages(serial, next))) ?? [];
    if (pages.length === 0) break;
    next += pages.length;
    yield* pages;
  }
  for (const [operation, number, page] of tail) {
    if (operation !== serial || number !== next) continue;
    next++;
    yield page;
  }
}
