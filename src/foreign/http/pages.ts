import { isDeepStrictEqual } from "node:util";
import { addressOf, serviceUrl } from "./address.ts";
import { Fault } from "./errors.ts";
import { jsonOf } from "./json.ts";
import { fieldOf, nextPageOf, type PagingStyle, within, withParam } from "./next-page.ts";
import { type Call, request } from "./request.ts";
import type { Answer, RequestOptions } from "./types.ts";

export interface PagingOptions extends Pick<RequestOptions, "params" | "query" | "headers" | "maxBytes">, PagingStyle {
  /** The dotted path of the items in an answer that is not itself their array, or a function that finds them. */
  items?: string | ((body: unknown) => unknown[]);
  /** The query parameter that sets the size of a page, and the most that the service allows. The default is 100. */
  size?: { param: string; max?: number };
  /** Called when the service sends the same page again. The list then ends, where it would otherwise fail. */
  onRepeat?(): void;
}

/** What a `list` command's context says of the page that its caller wants. */
export interface PagingContext {
  readonly limit?: number;
  readonly pageToken?: string;
  nextPage?(token: string): void;
}

interface Place {
  url: URL;
  /** The length of the whole listing at the page before. */
  total?: number;
}

const tokenOf = ({ url, total }: Place): string => `${total ?? ""} ${url.pathname}${url.search}`;

function placeIn(token: string, first: URL): Place {
  const [total, path = ""] = token.split(" ");
  const url = URL.canParse(path, first.href) ? within(first, new URL(path, first)) : first;
  return { url, total: total ? Number(total) : undefined };
}

function firstPage({ ctx, server, path }: Call, options: PagingOptions, limit = Number.POSITIVE_INFINITY): URL {
  const url = addressOf(ctx, serviceUrl(ctx, server.url), path, options);
  const { param, max = 100 } = options.size ?? {};
  if (param) url.searchParams.set(param, String(Math.min(limit, max)));
  return url;
}

const unexpected = (message: string): Fault => new Fault("HTTP_BAD_RESPONSE", message);

interface Page {
  bytes: Buffer;
  items: unknown[];
  total: number | undefined;
  next: URL | undefined;
}

function itemsIn(body: unknown, { items }: PagingOptions): unknown {
  if (typeof items === "function") return items(body);
  // Services leave an empty list out, or send null for it.
  return (items ? fieldOf(body, items) : body) ?? [];
}

function readPage(answer: Answer, options: PagingOptions, before: Page | undefined): Page {
  const { bytes, headers } = answer;
  const body = jsonOf(answer);
  const items = itemsIn(body, options);
  if (!Array.isArray(items)) throw unexpected("The answer to {request} holds no list of items.");
  const total = headers.has("x-total-count") ? Number(headers.get("x-total-count")) : undefined;
  let next: URL | undefined;
  try {
    next = nextPageOf(options, { ...answer, body, count: items.length, total });
  } catch {
    throw unexpected("The answer to {request} has a malformed link to its next page.");
  }
  // A service that ignores the parameter would otherwise be asked for ever.
  const stuck = before?.bytes.equals(bytes) && (items.length > 0 || next?.search === answer.url.search);
  if (!stuck) return { bytes, items, total, next };
  if (!options.onRepeat) throw unexpected("The answer to {request} is the same page again.");
  options.onRepeat();
  return { bytes, items: [], total, next: undefined };
}

export async function* pages<Item>(call: Call, options: PagingOptions, wanted: PagingContext): AsyncGenerator<Item> {
  const first = firstPage(call, options, wanted.limit);
  const sent = { headers: { accept: "application/json", ...options.headers }, maxBytes: options.maxBytes };
  let place: Place = wanted.pageToken === undefined ? { url: first } : placeIn(wanted.pageToken, first);
  const read = (url: URL, before?: Page): Promise<Page> =>
    request({ ...call, path: url.href, options: sent }, (answer) => readPage(answer, options, before));
  let page: Page | undefined;
  for (;;) {
    page = await read(place.url, page);
    if (options.page && options.firstPage === "unknown" && page.next && !place.url.searchParams.has(options.page)) {
      // Page 1 is the first page again, unless the service counts from 0.
      const one = withParam(first, options.page, 1);
      if (!isDeepStrictEqual((await read(one)).items, page.items)) page.next = one;
    }
    const shrank = page.total !== undefined && page.total < (place.total ?? 0);
    if (shrank && !options.token) {
      call.ctx.fail("LIST_CHANGED", "The service's list shrank between two pages, so items may have been skipped.");
    }
    yield* page.items as Item[];
    if (!page.next) return;
    place = { url: within(first, page.next), total: page.total };
    wanted.nextPage?.(tokenOf(place));
  }
}
