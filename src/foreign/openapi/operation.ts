// The operations of a description. Listing them is cheap, and each is opened only when its command is wanted.
import { listOf, type Part, partOf, resolve, resolveNeeded, textOf, UNREAD, Unsupported } from "./description.ts";
import { upgradeOperation } from "./swagger.ts";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

export interface OperationEntry {
  root: Part;
  /** In capitals. */
  method: string;
  path: string;
  pathItem: Part;
  declared: Part;
}

export interface Parameter extends Part {
  name: string;
  in: string;
}

/** One form that a body can take. */
export interface Media {
  type: string;
  schema: unknown;
  encoding: Part;
}

export interface Operation extends OperationEntry {
  parameters: Parameter[];
  body: (Media & { required: boolean }) | undefined;
  /** The first answer that means success. */
  response: { status: string; headers: string[]; media: Media | undefined };
}

export const isJson = (mediaType: string): boolean => /[/+]json\s*(?:;|$)/i.test(mediaType);
export const isForm = (mediaType: string): boolean => /^application\/x-www-form-urlencoded/i.test(mediaType);
export const isMultipart = (mediaType: string): boolean => /^multipart\/form-data/i.test(mediaType);

export function entriesOf(root: Part): OperationEntry[] {
  return Object.entries(partOf(root.paths)).flatMap(([path, given]) => {
    if (path.startsWith("x-")) return [];
    const pathItem = { ...resolve(root, given), ...partOf(given) };
    // Its operations are unknown, so one entry stands for them and gives the reason.
    const methods = UNREAD in pathItem ? ["any"] : METHODS.filter((method) => pathItem[method]);
    return methods.map((method) => {
      const declared = resolve(root, pathItem[method] ?? pathItem);
      return { root, method: method.toUpperCase(), path, pathItem, declared };
    });
  });
}

/** JSON is preferred, because it can be checked and shown. */
function mediaOf(root: Part, content: unknown, preferred: ((type: string) => boolean)[]): Media | undefined {
  const types = Object.keys(partOf(content));
  const isPlainJson = (type: string): boolean => type === "application/json";
  const type = [isPlainJson, isJson, ...preferred].flatMap((suits) => types.filter(suits))[0] ?? types[0];
  if (type === undefined) return undefined;
  const { schema, encoding } = partOf(partOf(content)[type]);
  // Many descriptions say `*/*` of what is really JSON.
  const { type: kind, properties, allOf } = resolve(root, schema);
  const isStructured = kind === "object" || kind === "array" || properties || allOf;
  const concrete = isStructured || isJson(type) ? "application/json" : "application/octet-stream";
  return { type: /^[\w.+-]+\/[\w.+-]+(?:;[ -~]*)?$/.test(type) ? type : concrete, schema, encoding: partOf(encoding) };
}

function parametersOf({ root, pathItem, declared }: OperationEntry): Part[] {
  const all = [...listOf(pathItem.parameters), ...listOf(declared.parameters)].map((one) => resolveNeeded(root, one));
  // An operation's own parameter takes the place of its path's.
  return [...new Map(all.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()];
}

export const placeholdersIn = (path: string): string[] =>
  [...path.matchAll(/\{\+?([^{}]+)\}/g)].map(([, name]) => name as string);

/** The path decides which path parameters there are, and their order. */
function withPathParameters(path: string, declared: Part[]): Parameter[] {
  const inPath = [...new Set(placeholdersIn(path))].map((name) => ({
    schema: { type: "string" },
    ...declared.find((parameter) => parameter.in === "path" && parameter.name === name),
    ...{ name, in: "path", required: true },
  }));
  const others = declared.filter((one) => textOf(one.name) && ["query", "header", "cookie"].includes(textOf(one.in)));
  return [...inPath, ...others.map((one) => ({ ...one, name: textOf(one.name), in: textOf(one.in) }))];
}

function responseOf(root: Part, responses: Part): Operation["response"] {
  const statuses = Object.keys(responses).sort();
  const status = statuses.find((one) => /^[23]/.test(one) && one !== "304") ?? "default";
  const { headers, content } = resolve(root, responses[status]);
  const names = Object.keys(partOf(headers)).map((name) => name.toLowerCase());
  return { status, headers: names, media: mediaOf(root, content, []) };
}

export function open(entry: OperationEntry): Operation {
  const { root, method, path } = entry;
  const given = { ...resolveNeeded(root, entry.declared), parameters: parametersOf(entry) };
  const declared: Part = root.swagger ? upgradeOperation(root, given, given.parameters) : given;
  if (method === "TRACE") throw new Unsupported("TRACE requests cannot be sent.");

  const requestBody = resolveNeeded(root, declared.requestBody);
  const media = mediaOf(root, requestBody.content, [isMultipart, isForm]);
  const takesBody = method !== "GET" && method !== "HEAD";
  const required = requestBody.required === true;
  if (media && required && !takesBody) throw new Unsupported(`It needs a body, which a ${method} request cannot have.`);
  return {
    ...entry,
    parameters: withPathParameters(path, declared.parameters as Part[]),
    body: media && takesBody ? { ...media, required } : undefined,
    response: responseOf(root, partOf(declared.responses)),
  };
}
