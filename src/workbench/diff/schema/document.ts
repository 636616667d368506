import { unescape as decode } from "node:querystring";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";

export type Schema = JsonSchema | boolean;

export const isRecord = (value: unknown): value is JsonSchema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const NO_BASE = "sobre://schema/root";
const DATA_KEYWORDS = new Set(["const", "enum", "default", "examples"]);
/** The keys of these are names, not keywords. */
export const MAP_KEYWORDS: ReadonlySet<string> = new Set([
  ...["properties", "patternProperties", "dependencies", "dependentRequired", "dependentSchemas"],
  ...["$defs", "definitions"],
]);

const locate = (reference: string, base: string): string =>
  URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#$/, "") : reference;

/** A root schema, and what its references point to. Nothing is ever fetched. */
export class SchemaDocument {
  readonly root: Schema;
  /** `legacy` is draft 07 or earlier. Undefined if the schema does not say, and then both vocabularies count. */
  readonly draft: "legacy" | "modern" | undefined;
  readonly #bases = new Map<JsonSchema, string>();
  readonly #places = new Map<string, JsonSchema>();

  constructor(root: Schema) {
    this.root = root;
    const declared = isRecord(root) ? root.$schema : undefined;
    if (typeof declared === "string") this.draft = /draft-0\d/.test(declared) ? "legacy" : "modern";
  }

  #index(node: unknown, outerBase: string): void {
    if (Array.isArray(node)) for (const part of node) this.#index(part, outerBase);
    if (!isRecord(node) || this.#bases.has(node)) return;
    const address = typeof node.$id === "string" ? locate(node.$id, outerBase) : outerBase;
    const base = address.replace(/#.*/, "");
    this.#bases.set(node, base);
    const anchors = [node.$anchor, node.$dynamicAnchor].filter((anchor) => typeof anchor === "string");
    for (const place of [address, base, ...anchors.map((anchor) => `${base}#${anchor}`)]) {
      if (!this.#places.has(place)) this.#places.set(place, node);
    }
    for (const [keyword, value] of Object.entries(node)) {
      if (DATA_KEYWORDS.has(keyword)) continue;
      this.#index(MAP_KEYWORDS.has(keyword) && isRecord(value) ? Object.values(value) : value, base);
    }
  }

  /** The absolute form of a schema's `$ref`. */
  address(schema: JsonSchema): string {
    this.#index(this.root, NO_BASE);
    return locate(String(schema.$ref), this.#bases.get(schema) ?? this.#bases.get(this.root as JsonSchema) ?? NO_BASE);
  }

  /** What a schema's `$ref` points to, if it is in this document. */
  target(schema: JsonSchema): Schema | undefined {
    if (typeof schema.$ref !== "string") return undefined;
    const address = this.address(schema);
    const [, resource = address, pointer] = /^([^#]*)#\/(.*)$/.exec(address) ?? [];
    let node: unknown = this.#places.get(resource);
    for (const token of pointer === undefined ? [] : decodePointer(pointer)) {
      node =
        typeof node === "object" && node !== null && Object.hasOwn(node, token) ? Reflect.get(node, token) : undefined;
    }
    return isRecord(node) || typeof node === "boolean" ? node : undefined;
  }
}

function decodePointer(pointer: string): string[] {
  return pointer.split("/").map((token) => decode(token).replaceAll("~1", "/").replaceAll("~0", "~"));
}
