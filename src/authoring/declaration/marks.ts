import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { alternatives, propertyNames } from "../../foundations/schema/parts.ts";
import type { FlagOptions } from "./declaration.ts";
import { demand, demandProperty } from "./declaration-checks.ts";
import { markSecretHolders } from "./secret-inputs.ts";

const MARKS: Record<keyof FlagOptions, string> = {
  long: "x-long",
  short: "x-short",
  aliases: "x-aliases",
  env: "x-env",
  secret: "x-secret",
  hidden: "x-hidden",
  deprecated: "x-deprecation",
  conflicts: "x-conflicts",
  needs: "x-needs",
  path: "x-path",
  count: "x-count",
  implied: "x-implied",
  variadic: "x-variadic",
  separator: "x-separator",
  fromFolder: "x-from-folder",
};

function marksOf(property: string, flag: FlagOptions): JsonSchema {
  // Plain JavaScript has no compiler to catch a misspelt `secret`.
  for (const key in flag) demand(Object.hasOwn(MARKS, key), `\`flags.${property}\` has the unknown key "${key}".`);
  const marks: JsonSchema = flag.deprecated ? { deprecated: true } : {};
  for (const [key, mark] of Object.entries(MARKS)) {
    const value = flag[key as keyof FlagOptions];
    // `secret: false` must not take back a mark that the schema has.
    if (value !== undefined && (value || key !== "secret")) marks[mark] = value;
  }
  return marks;
}

/** Lists the properties of all the branches of a union of objects, so that each has a flag. */
function withBranchProperties(input: JsonSchema): JsonSchema {
  const branches = input.anyOf || input.oneOf ? alternatives(input, input) : [];
  if (branches.length === 0 || !branches.every(({ type }) => type === "object")) return input;
  const names = propertyNames(input);
  const properties = names.map((name) => {
    const schemas = branches.flatMap<JsonSchema>((branch) => branch.properties?.[name] ?? []);
    const { description } = schemas.find((schema) => schema.description) ?? {};
    return [name, { anyOf: schemas, ...(description && { description }) }];
  });
  const required = names.filter((name) => branches.every((branch) => branch.required?.includes(name)));
  return { type: "object", properties: Object.fromEntries(properties), required, ...input };
}

/** Writes what `flags` says into the input schema, so that the manifest alone describes the command line. */
export function markFlags(schema: JsonSchema, flags: Record<string, FlagOptions | undefined> | undefined): JsonSchema {
  const input = withBranchProperties(schema);
  const properties = { ...input.properties };
  for (const [property, flag = {}] of Object.entries(flags ?? {})) {
    demandProperty(property, "`flags`", properties);
    properties[property] = { ...properties[property], ...marksOf(property, flag) };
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
