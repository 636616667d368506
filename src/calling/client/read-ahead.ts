// Makes a walk through a long list linear. A list that cannot seek produces all earlier items again for each page,
// so a walk that has gone some way fetches as many items as it has seen, and hands them out a page at a time.
import { LIMITS } from "../../foundations/contract/limits.ts";
import { refusal } from "./errors.ts";
import type { CallOptions, Result } from "./types.ts";

/** A shorter walk gets the tool's own pages and cursors. */
const LEAST_ITEMS_WALKED = 500;
const WINDOW = { bytes: 16 * 1024 * 1024, freshMs: 60_000, kept: 4 };
const WALKS_KEPT = 256;
/** A place inside a window: how many of its items have gone, a digest of the last one, and the window's own cursor. */
const INSIDE = /^ahead\.(\d{1,9})\.([\da-f]{12})\.(.+)$/s;

export type Fetch = (page: Pick<CallOptions, "limit" | "cursor">) => Promise<Result>;

interface Window {
  result: Result;
  items: unknown[];
  fetchedAt: number;
}

interface Walk {
  seen: number;
  itemBytes: number;
}

const itemsOf = ({ data }: Result): unknown[] => (data as { items?: unknown[] } | null)?.items ?? [];
const digestOf = (item: unknown): string =>
  process
    .getBuiltinModule("node:crypto")
    .hash("sha256", `${JSON.stringify(item)}`)
    .slice(0, 12);

function keep<Value>(map: Map<string, Value>, key: string, value: Value, most: number): void {
  map.set(key, value);
  for (const oldest of map.keys()) if (map.size > most) map.delete(oldest);
}

export class ReadAhead {
  readonly #windows = new Map<string, Window>();
  readonly #walks = new Map<string, Walk>();

  /** After an effect, what was read ahead may no longer be true. */
  forget(): void {
    this.#windows.clear();
  }

  /** The tool's own cursor for the same place. It throws if the list has changed so that there is none. */
  async ownCursor(cursor: string | undefined, fetch: Fetch): Promise<string | undefined> {
    const [, count, digest, start] = INSIDE.exec(cursor ?? "") ?? [];
    if (start === undefined) return cursor;
    const before = await fetch({ cursor: start, limit: Number(count) });
    const own = before.meta?.nextCursor;
    if (own !== undefined && digestOf(itemsOf(before).at(-1)) === digest) return own;
    throw refusal("INVALID_ARGUMENTS", "The list has changed, and the cursor's place in it cannot be found.", {
      hint: "Start again from the first page.",
    });
  }

  /** `listing` is the same for all the pages of one list. */
  async page(listing: string, { limit, cursor }: Pick<CallOptions, "limit" | "cursor">, fetch: Fetch): Promise<Result> {
    const size = typeof limit === "number" ? limit : LIMITS.pageSize;
    const [, count = "0", digest, start = cursor] = INSIDE.exec(cursor ?? "") ?? [];
    const window = this.#windows.get(listing + start);
    const isFresh = window && Date.now() - window.fetchedAt < WINDOW.freshMs;
    if (isFresh && (digest === undefined || digest === digestOf(window.items[Number(count) - 1]))) {
      return this.#slice(listing, start as string, window, Number(count), size);
    }

    const own = await this.ownCursor(cursor, fetch);
    const { seen, itemBytes } = this.#walks.get(listing + start) ?? { seen: 0, itemBytes: 1 };
    const ahead = Math.min(seen, Math.floor(WINDOW.bytes / itemBytes));
    const readsAhead = own !== undefined && seen >= LEAST_ITEMS_WALKED && ahead > size;
    const wide = readsAhead ? await fetch({ cursor: own, limit: ahead }) : undefined;
    // A failure, or the positions of revealed secrets, cannot be split among pages. In that case one page is fetched.
    const result = wide?.ok && !wide.meta?.revealed ? wide : await fetch({ cursor: own, limit });
    const items = itemsOf(result);
    const next = result.meta?.nextCursor;
    if (next !== undefined) {
      const walk = { seen: seen + items.length, itemBytes: `${JSON.stringify(items[0])}`.length };
      keep(this.#walks, listing + next, walk, WALKS_KEPT);
    }
    if (result !== wide || items.length <= size) return result;
    const fetched = { result, items, fetchedAt: Date.now() };
    this.#windows.delete(listing + start);
    keep(this.#windows, listing + own, fetched, WINDOW.kept);
    return this.#slice(listing, own as string, fetched, 0, size);
  }

  #slice(listing: string, start: string, { result, items }: Window, from: number, size: number): Result {
    const to = from + size;
    const { nextCursor: after, ...meta } = result.meta ?? {};
    const nextCursor = to < items.length ? `ahead.${to}.${digestOf(items[to - 1])}.${start}` : after;
    // A caller that asks for the last page again wants to see new items, so it must not come from this window.
    if (nextCursor === undefined) this.#windows.delete(listing + start);
    const page = { ...result, data: { items: structuredClone(items.slice(from, to)) }, meta: { ...meta, nextCursor } };
    if (nextCursor === undefined) delete page.meta.nextCursor;
    return { ...page, warnings: from === 0 ? [...result.warnings] : [] } as Result;
  }
}
