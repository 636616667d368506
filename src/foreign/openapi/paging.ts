// OpenAPI cannot declare paging, so it is guessed from the names of an operation's parameters and of its answer's fields.
import type { JsonSchema } from "../../index.ts";
import type { PagingOptions } from "../http/index.ts";
import { resolve } from "./description.ts";
import type { Operation, Parameter } from "./operation.ts";
import { hasType } from "./schemas.ts";

const SIZE = /^(?:perpage|pagesize|limit|pagelimit|pagelen|maxresults|maxitems|size|count|top)$/;
const PAGE = /^page(?:number|num|no|index)?$/;
const OFFSET = /^(?:offset|skip|pageoffset)$/;
const TOKEN = /^(?:(?:next)?(?:page)?(?:token|cursor)|continuationtoken|after|marker|startcursor)$/;
const NEXT_TOKEN = /^(?:next(?:page)?(?:token|cursor|marker)|continuationtoken|endcursor|cursor|after)$/;
/** The fields that may stand beside the items. A list would lose any other field, so an answer that has one is not a list. */
const WRAPPING =
  /^(?:total|count|next|prev|page|perpage|pagination|paging|cursor|continuation|meta|responsemeta|links|has|limit|offset|incomplete|truncated)|^(?:ok|kind|etag|object|url|size|success|repositoryselection)$/;

export interface ApiPaging {
  style: Pick<PagingOptions, "size" | "token" | "offset" | "page" | "firstPage">;
  /** The field that holds the items, unless the answer is their array. */
  field: string | undefined;
  /** The query parameters that the list itself supplies. */
  supplied: string[];
}

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

/** The dotted path of the next page's token, in the answer or in one of its objects. */
function nextTokenIn(schema: JsonSchema, depth = 0): string | undefined {
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => !name.includes("."));
  const tokens = fields.filter(([name, field]) => NEXT_TOKEN.test(plain(name)) && hasType(field, "string"));
  const [own] = tokens.find(([name]) => plain(name).startsWith("next")) ?? tokens[0] ?? [];
  if (own || depth === 2) return own;
  const inner = fields.map(([name, field]) => [name, nextTokenIn(field, depth + 1)]);
  return inner.find(([, path]) => path)?.join(".");
}

function firstPageOf({ root }: Operation, page: Parameter): PagingOptions["firstPage"] {
  const { default: fallback, minimum } = resolve(root, page.schema);
  const first = Number(fallback ?? (minimum || Number.NaN));
  if (first === 1 || /\b(?:1|one)-based\b/i.test(String(page.description))) return 1;
  // A default of 0 often stands for "not given" where pages count from 1.
  return "unknown";
}

/** Nothing, for an operation that does not page or whose way of paging is not known. */
export function pagingOf(operation: Operation, answer: JsonSchema): ApiPaging | undefined {
  const fields = Object.entries(answer.properties ?? {}).filter(
    ([name, field]) => !WRAPPING.test(plain(name)) || (hasType(field, "array") && plain(name) !== "links"),
  );
  const [field, items] = fields.length === 1 ? (fields[0] as [string, JsonSchema]) : [undefined, answer];
  if (!hasType(items, "array")) return undefined;

  const named = (pattern: RegExp): Parameter | undefined =>
    operation.parameters.find((one) => one.in === "query" && pattern.test(plain(one.name)));
  const [size, page, offset, token] = [SIZE, PAGE, OFFSET, TOKEN].map(named);
  const { maximum } = resolve(operation.root, size?.schema);
  const max = typeof maximum === "number" && maximum >= 1 ? Math.min(maximum, 100) : undefined;
  const paging = (style: ApiPaging["style"], own: Parameter | undefined): ApiPaging | undefined => {
    if (own?.required) return undefined;
    const supplied = [size, own].flatMap((parameter) => parameter?.name ?? []);
    return { field, supplied, style: { ...style, size: size && { param: size.name, max } } };
  };

  const next = nextTokenIn(answer);
  if (operation.response.headers.includes("link")) return paging({}, page ?? offset);
  if (token && next) return paging({ token: { field: next, param: token.name } }, token);
  // Some services have a parameter called `page` that takes a token and not a number.
  const counts = (one: Parameter): boolean => /integer|number/.test(`${resolve(operation.root, one.schema).type}`);
  if (page && counts(page)) return paging({ page: page.name, firstPage: firstPageOf(operation, page) }, page);
  return offset && counts(offset) ? paging({ offset: offset.name }, offset) : undefined;
}
