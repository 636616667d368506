// How each style of paging names its next page.

import LinkHeader from "http-link-header";
import type { Answer } from "./types.ts";

/** With none of these, the `Link` header leads to the next page. */
export interface PagingStyle {
  /** The answer's `field` holds a token, which goes back as the query parameter `param`. */
  token?: { field: string; param: string };
  /** The query parameter that says how many items to skip. */
  offset?: string;
  /** The query parameter that numbers the pages. */
  page?: string;
  /** The number of the first page, which is 1 by default. `unknown` costs a request to find out. */
  firstPage?: 0 | 1 | "unknown";
}

interface ParsedAnswer extends Answer {
  body: unknown;
  count: number;
  total: number | undefined;
}

export function fieldOf(body: unknown, dottedPath: string): unknown {
  return dottedPath.split(".").reduce((value, key) => (value as Record<string, unknown> | null)?.[key], body);
}

export function withParam(url: URL, name: string, value: unknown): URL {
  const next = new URL(url);
  next.searchParams.set(name, String(value));
  return next;
}

export function nextPageOf(style: PagingStyle, { url, headers, body, count, total }: ParsedAnswer): URL | undefined {
  const numberIn = (param: string): number => Number(url.searchParams.get(param));
  if (style.token) {
    const token = fieldOf(body, style.token.field);
    return token ? withParam(url, style.token.param, token) : undefined;
  }
  // A short page may only mean that the service has a smaller limit. The list ends at an empty page, or at its total.
  if (style.offset) {
    const offset = numberIn(style.offset) + count;
    return count === 0 || offset === total ? undefined : withParam(url, style.offset, offset);
  }
  if (style.page) {
    const current = numberIn(style.page) || (style.firstPage === 0 ? 0 : 1);
    return count === 0 || count === total ? undefined : withParam(url, style.page, current + 1);
  }
  const [link] = LinkHeader.parse(headers.get("link") ?? "").rel("next");
  return link && new URL(link.uri, url);
}

/**
 * The address of a later page of the listing at `first`. It never leaves that listing: a cursor can be forged, and a
 * service behind a proxy often links to a name that its callers cannot reach.
 */
export function within(first: URL, { pathname, search }: URL): URL {
  const url = new URL(first);
  if (pathname.startsWith(`${first.pathname}/`)) url.pathname = pathname;
  url.search = search;
  return url;
}
