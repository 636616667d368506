import { isObject } from "../../foundations/schema/keywords.ts";
import type { Tool } from "../../index.ts";
import { type Description, readDescription } from "../description/read.ts";
import type { Adapter } from "./adapter.ts";
import { adapterTool } from "./adapter-tool.ts";
import { shippedAdapter } from "./shipped.ts";

async function descriptionOf(source: string | URL | object): Promise<Description> {
  if (source instanceof URL) return readDescription(process.getBuiltinModule("node:url").fileURLToPath(source));
  return typeof source === "string" ? readDescription(source) : { file: "description", value: source };
}

/** Makes a tool from a description: the name of a shipped adapter, a YAML or JSON file, or the data of one. */
export async function wrap(source: string | URL | object): Promise<Tool> {
  const shipped = typeof source === "string" && (await shippedAdapter(source));
  if (shipped) return adapterTool({ file: source, value: shipped });
  const description = await descriptionOf(source);
  const { value } = description;
  if (isObject(value) && ("openapi" in value || "swagger" in value)) {
    // An HTTP API's description goes to its own loader here.
  }
  await (await import("./validate.ts")).validateAdapter(description);
  return adapterTool({ ...description, value: value as Adapter });
}
