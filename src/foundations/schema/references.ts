// What a `$ref` points to. Nothing is ever fetched.
import type { JsonSchema } from "../contract/manifest.ts";
import { isObject, type Subschema } from "./keywords.ts";
import { childrenOf } from "./tree.ts";

interface Index {
  /** The address against which each schema's reference is read. An `$id` changes it for all below. */
  bases: Map<JsonSchema, string>;
  named: Map<string, JsonSchema>;
}

const NO_BASE = "sobre://schema/root";
const indexes = new WeakMap<JsonSchema, Index>();

function locate(reference: string, base: string): string {
  if (reference.startsWith("#")) return reference === "#" ? base : base + reference;
  return URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#$/, "") : reference;
}

function indexOf(root: JsonSchema): Index {
  const known = indexes.get(root);
  if (known) return known;
  const index: Index = { bases: new Map(), named: new Map() };
  const add = (schema: JsonSchema, outerBase: string): void => {
    if (index.bases.has(schema)) return;
    const address = typeof schema.$id === "string" ? locate(schema.$id, outerBase) : outerBase;
    const base = address.split("#")[0] as string;
    index.bases.set(schema, base);
    const anchors = [schema.$anchor, schema.$dynamicAnchor].filter((anchor) => typeof anchor === "string");
    for (const name of [address, base, ...anchors.map((anchor) => `${base}#${anchor}`)]) {
      if (!index.named.has(name)) index.named.set(name, schema);
    }
    for (const child of childrenOf(schema)) add(child, base);
  };
  add(root, NO_BASE);
  indexes.set(root, index);
  return index;
}

/** The absolute form of a schema's `$ref`. */
export function addressOf(schema: JsonSchema, root: JsonSchema): string {
  const { bases } = indexOf(root);
  return locate(String(schema.$ref), bases.get(schema) ?? (bases.get(root) as string));
}

/** What a schema's `$ref` points to. Undefined if it has none, or if the target is not in `root`. */
export function targetOf(schema: JsonSchema, root: Subschema): Subschema | undefined {
  if (typeof schema.$ref !== "string" || !isObject(root)) return undefined;
  const address = addressOf(schema, root);
  const pointerAt = address.indexOf("#/");
  let node: unknown = indexOf(root).named.get(pointerAt < 0 ? address : address.slice(0, pointerAt));
  for (const key of pointerAt < 0 ? [] : pointerSteps(address.slice(pointerAt))) {
    node = typeof node === "object" && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
  }
  return isObject(node) || typeof node === "boolean" ? node : undefined;
}

/** The keys that a JSON Pointer such as `#/a~1b/0` names. */
export function pointerSteps(pointer: string): string[] {
  const decode = (step: string): string =>
    step.includes("%") ? process.getBuiltinModule("node:querystring").unescape(step) : step;
  const [, ...steps] = pointer.split("/");
  return steps.map((step) => decode(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

/**
 * Whether a schema refers to something that cannot be known here. The target of a dynamic reference depends on how it
 * was reached.
 */
export const isUnresolved = (schema: JsonSchema, root: Subschema): boolean =>
  schema.$dynamicRef !== undefined ||
  schema.$recursiveRef !== undefined ||
  (schema.$ref !== undefined && targetOf(schema, root) === undefined);
