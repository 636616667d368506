// What a server sends is passed on whole, even where its own description says otherwise.
import { isUtf8 } from "node:buffer";
import { formatPath } from "../../foundations/codec/errors.ts";
import { type Context, type Json, type JsonSchema, jsonSchema } from "../../index.ts";
import type { Answer } from "../http/index.ts";
import { jsonOf } from "../http/json.ts";
import { isJson, type Operation } from "./operation.ts";
import { schemaOf } from "./schemas.ts";

export type WarningContext = Pick<Context, "warn" | "t">;

const UNDESCRIBED: JsonSchema = { additionalProperties: true };

/** An answer's JSON, or else its text or its bytes. It is null if the answer is empty. */
export function contentOf(answer: Answer): Json {
  const { bytes, headers } = answer;
  try {
    const value = jsonOf<Json>(answer);
    // A text such as `1.10` would be changed by reading it as JSON.
    if (typeof value === "object" || isJson(headers.get("content-type") ?? "")) return value;
  } catch {
    // It is not JSON, whatever its type says.
  }
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}

/** Gives a function that warns, once, of an answer that departs from the description. */
export function departureWarner({ root, response }: Operation, ctx: WarningContext): (value: unknown) => void {
  const { media } = response;
  if (!media?.schema || !isJson(media.type)) return () => {};
  const { validate } = jsonSchema(schemaOf(root, media.schema, "response"))["~standard"];
  let warned = false;
  return (value) => {
    const verdict = warned ? undefined : validate(value);
    const [issue] = (verdict && "issues" in verdict && verdict.issues) || [];
    if (!issue) return;
    warned = true;
    const values = { place: formatPath(["answer", ...(issue.path as string[])]), problem: issue.message };
    ctx.warn("SPEC_MISMATCH", ctx.t("The service departs from its description: {place} {problem}.", values));
  };
}

/**
 * The schema to publish for an answer. It names the fields and promises nothing, because a caller that checks the
 * result against it must not fail where the server departs from its description.
 */
export function publishedAs(outline: JsonSchema | boolean | undefined): JsonSchema {
  if (typeof outline !== "object") return UNDESCRIBED;
  const items = publishedAs(outline.items);
  if (items.properties) return { items };
  const names = Object.keys(outline.properties ?? {});
  if (names.length === 0 || outline.additionalProperties) return UNDESCRIBED;
  return { properties: Object.fromEntries(names.map((name) => [name, {}])), additionalProperties: true };
}
