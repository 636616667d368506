import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Run } from "../declaration/model.ts";
import type { Paging } from "../run/sink.ts";
import { cursorOf, type PageStart, placeOf } from "./cursor.ts";
import { fingerprint, placeIsLost, Search, Trail } from "./position.ts";

/** Thrown to stop a list's handler once the page is full. */
const PAGE_FULL = new Error("The page is full.");

/** Picks the part of a list's items that `--limit` and `--cursor` ask for. */
export class Page implements Paging {
  readonly limit: number | undefined;
  readonly after: string | undefined;
  readonly pageToken: string | undefined;
  /** Set once the page is full and there is more. */
  nextCursor: string | undefined;
  readonly #run: Run;
  readonly #writeWhole: (item: unknown, out: ByteSink) => void;
  readonly #scratch = new ByteSink();
  #taken = 0;
  #token: string | undefined;
  #lastKey: string | undefined;
  #trail = new Trail();
  #search: Search | undefined;

  /** `writeWhole` gives an item as any caller may see it, whatever `--fields` keeps. */
  constructor(run: Run, writeWhole: (item: unknown, out: ByteSink) => void) {
    const { limit, cursor, format } = run.call.options;
    this.#run = run;
    this.#writeWhole = writeWhole;
    this.limit = limit === "all" ? undefined : (limit ?? (format === "json" ? LIMITS.pageSize : undefined));
    const place = cursor === undefined ? {} : placeOf(run.call, cursor);
    this.after = place.after;
    this.pageToken = this.#token = place.token;
    this.#search = place.position && new Search(place.position);
  }

  /** Gives false for an item of an earlier page, and throws at the first of the next. */
  admits(item: unknown): boolean {
    if (this.limit === undefined && !this.#search) return true;
    const { key } = this.#run.call.command.declaration;
    if (key) {
      if (this.#taken === this.limit) this.#stopAt({});
      // The key is read now, because a handler may change the same object to make its next item.
      if (++this.#taken === this.limit) this.#lastKey = String(key(item as never));
      return true;
    }
    const print = this.#fingerprintOf(item);
    const found = this.#search?.reaches(print, this.#trail);
    if (found) this.#search = undefined;
    if (found === "changed") this.#warnOfChange();
    if (this.#taken === this.limit) this.#stopAt({ position: this.#trail.positionBefore(print) });
    this.#trail.add(print);
    if (!this.#search) this.#taken++;
    return !this.#search;
  }

  nextPage(token: string): void {
    const { lifetime } = this.#run;
    lifetime.throwIfStopped();
    this.#token = String(token);
    // The service's page may have shrunk to just what the caller has seen.
    if (this.#search?.isAtEnd(this.#trail)) this.#search = undefined;
    this.#trail = new Trail();
    if (this.#taken !== this.limit) return;
    lifetime.unwinds = true;
    this.#stopAt({});
  }

  end(): void {
    if (this.#search && !this.#search.isAtEnd(this.#trail)) throw placeIsLost();
  }

  #fingerprintOf(item: unknown): number {
    this.#scratch.length = 0;
    try {
      this.#writeWhole(item, this.#scratch);
    } catch {
      // An item that is off its schema fails the page that it belongs to, and no other.
    }
    return fingerprint(this.#scratch.bytes, this.#scratch.length);
  }

  #warnOfChange(): void {
    const message = "The list has changed before this page, which goes on from where the last one ended.";
    this.#run.sink.warn({ type: "warning", code: "LIST_CHANGED", message: this.#run.call.translate(message) });
  }

  #stopAt(place: PageStart): never {
    this.nextCursor = cursorOf(this.#run.call, { token: this.#token, after: this.#lastKey, ...place });
    this.#run.lifetime.stop({ data: undefined }, PAGE_FULL);
    throw PAGE_FULL;
  }
}
