// GET, HEAD and OPTIONS become a query, a list or content.
import { isObject } from "../../foundations/schema/keywords.ts";
import { type Command, type Json, type JsonSchema, jsonSchema } from "../../index.ts";
import { http } from "../http/index.ts";
import { contentOf, departureWarner, publishedAs, type WarningContext } from "./answers.ts";
import type { Blueprint } from "./blueprint.ts";
import { textOf } from "./description.ts";
import { isJson, type Operation } from "./operation.ts";
import type { ApiPaging } from "./paging.ts";
import { requestOf } from "./request.ts";

const CUT_MARKS = ["incomplete_results", "truncated"];

export function isDownload({ method, path, declared, response }: Operation, answer: JsonSchema): boolean {
  const { media, status } = response;
  if (method !== "GET" || status === "204") return false;
  if (answer.format === "binary" || (media && !isJson(media.type))) return true;
  const soundsLikeFile = /download|archive|tarball|zipball|\braw\b|logs$/i;
  return !media?.schema && [path, textOf(declared.operationId)].some((text) => soundsLikeFile.test(text));
}

function warnOfMore(ctx: WarningContext): void {
  ctx.warn("MORE_AVAILABLE", ctx.t("The service says that it has more than this answer holds."));
}

function download({ scope, operation, inputs, declaration }: Blueprint): Command {
  const declared = operation.response.media?.type ?? "";
  const mediaType = declared && !isJson(declared) ? declared : "application/octet-stream";
  return scope.content({
    ...declaration,
    mediaType,
    run(values, ctx) {
      const request = requestOf(operation, inputs, values, ctx);
      const accept = mediaType === declared ? `${declared}, */*;q=0.5` : "*/*";
      return http(ctx).download(request.path, { ...request, headers: { ...request.headers, accept } });
    },
  });
}

/** The items of a page, wherever the server really put them. */
function itemsIn(body: unknown, field: string | undefined): unknown[] {
  if (!isObject(body)) return [body ?? []].flat();
  const declared = field === undefined ? undefined : body[field];
  if (declared !== undefined) return [declared ?? []].flat();
  const arrays = Object.values(body).filter(Array.isArray);
  if (arrays.length === 1) return arrays[0] as unknown[];
  // A service leaves an empty list out of its wrapping.
  return field !== undefined && arrays.length === 0 ? [] : [body];
}

function listing({ scope, operation, inputs, declaration, answer }: Blueprint, { field, style }: ApiPaging): Command {
  const list = field === undefined ? answer : answer.properties?.[field];
  return scope.list({
    ...declaration,
    item: jsonSchema<Json>(publishedAs(list?.items)),
    run(values, ctx) {
      const request = requestOf(operation, inputs, values, ctx);
      const check = departureWarner(operation, ctx);
      const items = (body: unknown): unknown[] => {
        check(body);
        if (isObject(body) && CUT_MARKS.some((mark) => body[mark] === true)) warnOfMore(ctx);
        return itemsIn(body, field);
      };
      const onRepeat = (): void =>
        ctx.warn("SPEC_MISMATCH", ctx.t("The service sent the same page again, so the list ends here."));
      return http(ctx).list<never>(request.path, { ...request, ...style, items, onRepeat });
    },
  });
}

function single({ scope, operation, inputs, declaration, answer }: Blueprint): Command {
  return scope.query({
    ...declaration,
    output: jsonSchema<unknown>(publishedAs(operation.method === "GET" ? answer : undefined)),
    async run(values, ctx) {
      const request = requestOf(operation, inputs, values, ctx);
      const sent = await http(ctx).send(request.method, request.path, request);
      const { status, headers, bytes } = sent;
      if (request.method !== "GET") {
        const shown = [...headers].filter(([name]) => name !== "set-cookie");
        return { status, headers: Object.fromEntries(shown) };
      }
      if (/rel="?next\b/.test(headers.get("link") ?? "")) warnOfMore(ctx);
      if (bytes.length === 0) return { status };
      const value = contentOf(sent);
      departureWarner(operation, ctx)(value);
      return value;
    },
  });
}

export function readCommand(blueprint: Blueprint): Command {
  if (isDownload(blueprint.operation, blueprint.answer)) return download(blueprint);
  return blueprint.paging ? listing(blueprint, blueprint.paging) : single(blueprint);
}
