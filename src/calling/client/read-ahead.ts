// Makes a walk through a long list linear. A list that cannot seek produces all earlier items again for each page,
// so a walk that has gone some way fetches as many items as it has seen, and hands them out a page at a time.
import { LIMITS } from "../../foundations/contract/limits.ts";
import { refusal } from "./errors.ts";
import type { CallOptions, Result } from "./types.ts";

/** A shorter walk gets the tool's own pages and cursors. */
const LEAST_ITEMS_WALKED = 500;
/** The most that one window holds, the most that all of them hold, and how long one is used. */
const WINDOW = { bytes: 16 * 1024 * 1024, bytesOfAll: 64 * 1024 * 1024, freshMs: 60_000 };
const WALKS_KEPT = 256;
/** A place inside a window: how many of its items have gone, a digest of the last one, and the window's own cursor. */
const INSIDE = /^ahead\.(\d{1,9})\.([\da-f]{12})\.(.+)$/s;

export type Fetch = (page: Pick<CallOptions, "limit" | "cursor">) => Promise<Result>;

interface Window {
  result: Result;
  items: unknown[];
  bytes: number;
  fetchedAt: number;
  /** When the walk that fetched it began. */
  beganAt: number;
  /** Where the list's last page began, once it has been given. */
  lastPageAt?: number;
}

interface Walk {
  beganAt: number;
  seen: number;
  itemBytes: number;
}

const itemsOf = ({ data }: Result): unknown[] => (data as { items?: unknown[] } | null)?.items ?? [];
const digestOf = (item: unknown): string =>
  process
    .getBuiltinModule("node:crypto")
    .hash("sha256", `${JSON.stringify(item)}`)
    .slice(0, 12);

/** Judged from a hundred items or so, spread over the page. */
function meanBytesOf(items: unknown[]): number {
  const step = Math.ceil(items.length / 101);
  const sample = items.filter((_, index) => index % step === 0);
  return JSON.stringify(sample).length / Math.max(1, sample.length);
}

const newWalk = (): Walk => ({ beganAt: performance.now(), seen: 0, itemBytes: 1 });
const isFresh = ({ fetchedAt }: Window): boolean => performance.now() - fetchedAt < WINDOW.freshMs;

/** `start` is the tool's own cursor for the window's first item. */
function pageOf(window: Window, start: string, from: number, size: number): Result {
  const { result, items } = window;
  const to = from + size;
  const { nextCursor: after, ...meta } = result.meta ?? {};
  const nextCursor = to < items.length ? `ahead.${to}.${digestOf(items[to - 1])}.${start}` : after;
  if (nextCursor === undefined) window.lastPageAt = from;
  return {
    ...result,
    data: { items: structuredClone(items.slice(from, to)) },
    warnings: from === 0 ? [...result.warnings] : [],
    meta: nextCursor === undefined ? meta : { ...meta, nextCursor },
  } as Result;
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
    const from = Number(count);
    const window = this.#windows.get(listing + start);
    const { beganAt, seen, itemBytes } = this.#walks.get(listing + start) ?? newWalk();
    if (window && isFresh(window)) {
      // A walk enters no window of an older walk, or it could miss changes that were made before it began.
      const isOwn = digest === undefined ? beganAt <= window.beganAt : digest === digestOf(window.items[from - 1]);
      // A caller that asks for the last page again wants to see new items.
      const asksAgain = from === window.lastPageAt && from + size >= window.items.length;
      if (isOwn && !asksAgain) return pageOf(window, start as string, from, size);
    }

    const own = await this.ownCursor(cursor, fetch);
    const ahead = Math.min(seen, Math.floor(WINDOW.bytes / itemBytes));
    const readsAhead = own !== undefined && seen >= LEAST_ITEMS_WALKED && ahead > size;
    const wide = readsAhead ? await fetch({ cursor: own, limit: ahead }) : undefined;
    // A failure, or the positions of revealed secrets, cannot be split among pages. In that case one page is fetched.
    const result = wide?.ok && !wide.meta?.revealed ? wide : await fetch({ cursor: own, limit });
    const items = itemsOf(result);
    const next = result.meta?.nextCursor;
    const meanBytes = meanBytesOf(items);
    const walk = { beganAt, seen: seen + items.length, itemBytes: meanBytes };
    if (next !== undefined) this.#noteWalk(listing + next, walk);
    this.#windows.delete(listing + start);
    if (result !== wide || items.length <= size) return result;
    const fetched = { result, items, bytes: meanBytes * items.length, fetchedAt: performance.now(), beganAt };
    this.#keep(listing + own, fetched);
    return pageOf(fetched, own as string, 0, size);
  }

  #noteWalk(key: string, walk: Walk): void {
    this.#walks.set(key, walk);
    for (const oldest of this.#walks.keys()) if (this.#walks.size > WALKS_KEPT) this.#walks.delete(oldest);
  }

  /** Windows are bounded by their size and not by their number, so that many walks at once do not evict each other's. */
  #keep(key: string, window: Window): void {
    let bytes = window.bytes;
    for (const [other, kept] of [...this.#windows].reverse()) {
      if (isFresh(kept) && bytes + kept.bytes <= WINDOW.bytesOfAll) bytes += kept.bytes;
      else this.#windows.delete(other);
    }
    this.#windows.set(key, window);
  }
}
