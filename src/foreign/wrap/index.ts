import { fileURLToPath } from "node:url";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Tool } from "../../index.ts";
import { type Description, readDescription } from "../description/read.ts";
import type { Adapter } from "./adapter.ts";
import { adapterTool } from "./adapter-tool.ts";
import { shippedAdapter } from "./shipped.ts";

async function descriptionOf(source: string | URL | object): Promise<Description> {
  if (source instanceof URL) return readDescription(fileURLToPath(source));
  return typeof source === "string" ? readDescription(source) : { file: "description", value: source };
}

export interface WrapOptions {
  /** The folders and origins that an OpenAPI description may refer to, besides its own folder. */
  references?: readonly string[];
}

/** Makes a tool from a description: the name of a shipped adapter, a YAML or JSON file, or the data of one. */
export async function wrap(source: string | URL | object, options: WrapOptions = {}): Promise<Tool> {
  const shipped = typeof source === "string" && (await shippedAdapter(source));
  if (shipped) return adapterTool({ file: source, value: shipped });
  const description = await descriptionOf(source);
  const { value } = description;
  if (isObject(value) && ("openapi" in value || "swagger" in value)) {
    return (await import("../openapi/index.ts")).openApiTool(description, options.references);
  }
  const { validateAdapter } = await import("./validate.ts");
  await validateAdapter(description);
  return adapterTool({ ...description, value: value as Adapter });
}
