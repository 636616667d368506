// Rewrites Swagger 2.0 as OpenAPI 3, so that the other files need to know only one of them.
import { listOf, type Part, partOf, resolve, textOf } from "./description.ts";

const ARRAY_STYLES: Record<string, Part> = {
  csv: { explode: false },
  ssv: { style: "spaceDelimited", explode: false },
  tsv: { style: "tabDelimited", explode: false },
  pipes: { style: "pipeDelimited", explode: false },
  multi: { explode: true },
};

const styleOf = (parameter: Part): Part | undefined => ARRAY_STYLES[textOf(parameter.collectionFormat) || "csv"];

function contentOf(mediaTypes: unknown[], schema: unknown): Part {
  const types = mediaTypes.length > 0 ? mediaTypes : ["application/json"];
  return Object.fromEntries(types.map((type) => [textOf(type), { schema }]));
}

function formOf(fields: Part[], consumes: unknown[]): Part {
  const isMultipart =
    fields.some(({ type }) => type === "file") || /^multipart\/form-data[^,]*$/.test(consumes.join(","));
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const schema = { type: "object", properties: Object.fromEntries(fields.map((one) => [one.name, one])), required };
  const encoding = Object.fromEntries(fields.map((field) => [field.name, styleOf(field)]));
  const mediaType = isMultipart ? "multipart/form-data" : "application/x-www-form-urlencoded";
  return { required: required.length > 0, content: { [mediaType]: { schema, encoding } } };
}

/** `parameters` are the operation's own and its path's, with their references followed. */
export function upgradeOperation(root: Part, operation: Part, parameters: Part[]): Part {
  const consumes = listOf(operation.consumes ?? root.consumes);
  const produces = listOf(operation.produces ?? root.produces);
  const body = parameters.find((parameter) => parameter.in === "body");
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  const requestBody = body && { ...body, content: contentOf(consumes, body.schema) };
  const responses = Object.entries(partOf(operation.responses)).map(([status, given]) => {
    const response = resolve(root, given);
    return [status, { ...response, content: status === "204" ? {} : contentOf(produces, response.schema) }];
  });
  return {
    ...operation,
    parameters: parameters
      .filter((parameter) => parameter.in !== "body" && parameter.in !== "formData")
      .map((parameter) => ({ schema: parameter, ...parameter, ...styleOf(parameter) })),
    requestBody: fields.length > 0 ? formOf(fields, consumes) : requestBody,
    responses: Object.fromEntries(responses),
  };
}

export function upgradeRoot(root: Part): Part {
  const schemes = listOf(root.schemes);
  const scheme = schemes.includes("http") && !schemes.includes("https") ? "http" : "https";
  const url = (root.host ? `${scheme}://${textOf(root.host)}` : "") + textOf(root.basePath);
  return { ...root, servers: [{ url }], components: { securitySchemes: root.securityDefinitions } };
}
