import { alternatives } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

const admits = (schema: JsonSchema, type: string): boolean =>
  schema.type === undefined ? !("const" in schema || schema.enum) : [schema.type].flat().includes(type);

/** What a schema says about one place in the data. Where a union's branches disagree, the wary answer wins. */
export class Place {
  readonly #options: JsonSchema[];
  readonly secret: boolean;
  readonly #root: JsonSchema;
  readonly #marked: boolean;
  readonly #fixed: Set<unknown>;
  readonly #declared: Set<string>;
  readonly #fields = new Map<string | undefined, Place>();
  #item: Place | undefined;

  constructor(schemas: (JsonSchema | boolean | undefined)[], root: JsonSchema) {
    const opened = schemas.map((schema) => ({
      own: typeof schema === "object" ? schema : {},
      options: alternatives(schema, root),
    }));
    this.#root = root;
    this.#options = [...new Set(opened.flatMap(({ options }) => options))];
    this.secret = opened.some(({ own, options }) => [own, ...options].some((schema) => schema["x-secret"]));
    const isMarked = (all: JsonSchema[]): boolean => all.length > 0 && all.every((one) => one["x-trust"] === "trusted");
    this.#marked =
      isMarked(opened.map(({ own }) => own)) || isMarked(this.#options.filter((one) => admits(one, "string")));
    this.#fixed = new Set(this.#options.flatMap((option) => option.enum ?? [option.const]));
    this.#declared = new Set(this.#options.flatMap((option) => Object.keys(option.properties ?? {})));
  }

  declares(key: string): boolean {
    return this.#declared.has(key);
  }

  field(key: string): Place {
    const name = this.declares(key) ? key : undefined;
    let place = this.#fields.get(name);
    if (!place) {
      const schemas = this.#options
        .filter((option) => admits(option, "object"))
        .map(({ properties = {}, additionalProperties }) =>
          name !== undefined && Object.hasOwn(properties, name) ? properties[name] : additionalProperties,
        );
      place = new Place(schemas, this.#root);
      this.#fields.set(name, place);
    }
    return place;
  }

  get item(): Place {
    this.#item ??= new Place(
      this.#options.filter((option) => admits(option, "array")).map((option) => !option.prefixItems && option.items),
      this.#root,
    );
    return this.#item;
  }

  /** The author marked the string as trusted, or the schema lists this very value. */
  trusts(text: string): boolean {
    return this.#marked || this.#fixed.has(text);
  }
}

const places = new WeakMap<JsonSchema, Place>();

export function placeOf(schema: JsonSchema): Place {
  const place = places.get(schema) ?? new Place([schema], schema);
  places.set(schema, place);
  return place;
}
