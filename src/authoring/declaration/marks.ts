import { alternatives } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { FlagOptions } from "./declaration.ts";
import { demand, demandProperty } from "./declaration-checks.ts";
import { markSecretHolders } from "./secret-inputs.ts";

/** Writes what `flags` says into the input schema, so that the manifest alone describes the command line. */
export function markFlags(input: JsonSchema, flags: Record<string, FlagOptions | undefined> | undefined): JsonSchema {
  const properties = { ...input.properties };
  for (const [property, flag = {}] of Object.entries(flags ?? {})) {
    demandProperty(property, "`flags`", properties);
    const { short, aliases, env, secret, hidden, deprecated, conflicts, needs, ...unknown } = flag;
    // Plain JavaScript has no compiler to catch a misspelt `secret`.
    for (const key in unknown) demand(false, `\`flags.${property}\` has the unknown key "${key}".`);
    const marks = {
      "x-short": short,
      "x-aliases": aliases,
      "x-env": env,
      "x-secret": secret || undefined,
      "x-hidden": hidden,
      deprecated: deprecated ? true : undefined,
      "x-deprecation": deprecated,
      "x-conflicts": conflicts,
      "x-needs": needs,
    };
    const given = Object.entries(marks).filter(([, value]) => value !== undefined);
    properties[property] = { ...properties[property], ...Object.fromEntries(given) };
  }
  return markSecretHolders(flags ? { ...input, properties } : input);
}

function markPath(schema: JsonSchema, steps: string[], root: JsonSchema): boolean {
  const [step, ...rest] = steps;
  // A mark inside a shared definition would vouch for every other field that uses it.
  if (schema.$ref) return false;
  if (step === undefined) schema["x-trust"] = "trusted";
  const found = alternatives(schema, { ...root, $defs: {} }).map((option) => {
    if (typeof option.items === "object") return markPath(option.items, steps, root);
    const property = step === undefined ? undefined : option.properties?.[step];
    return property !== undefined && markPath(property, rest, root);
  });
  return step === undefined || found.includes(true);
}

export function markTrusted<Result extends { output: JsonSchema; item?: JsonSchema }>(
  result: Result,
  paths: readonly string[],
): Result {
  if (paths.length === 0) return result;
  const marked: Result = JSON.parse(JSON.stringify(result));
  const pageOfItems = marked.item && marked.output.properties?.items;
  for (const path of paths) {
    const found = [marked.output, marked.item, pageOfItems].map(
      (root) => root && markPath(root, path.split("."), root),
    );
    demand(found.includes(true), `\`trusted\` names "${path}", which is not a field of the output or the item.`);
  }
  return marked;
}
