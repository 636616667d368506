import type { JsonSchema } from "../contract/manifest.ts";
import { hasMark, isTrusted } from "../schema/marks.ts";
import { alternatives, partsOf } from "../schema/parts.ts";
import { valueText } from "./flags.ts";
import type { TermEntry, Translate } from "./page.ts";

type Schema = JsonSchema | boolean | undefined;

/** Schemas that refer to each other can name endless fields. */
const MOST_FIELDS = 200;
const DEEPEST = 16;

/** One entry for each field of a result, by its `--fields` path, with its type and whether its text can be trusted. */
export function fieldEntries(root: JsonSchema, t: Translate): TermEntry[] {
  const entries: TermEntry[] = [];

  /** The schemas of a field's values. Arrays take no step in a path, so they are opened, and counted in `lists`. */
  function values(
    schema: Schema,
    lists = 0,
    trusted = false,
  ): { option: JsonSchema; lists: number; trusted: boolean }[] {
    return alternatives(schema, root)
      .flatMap((option) => (option.allOf ? partsOf([option], root) : [option]))
      .flatMap((option) => {
        const marked = trusted || [schema, option].some((one) => isTrusted(one, root) && hasMark(one, root, "x-trust"));
        const opens = [option.type].flat().includes("array") && lists < 3;
        return opens ? values(option.items, lists + 1, marked) : { option, lists, trusted: marked };
      });
  }

  function visit(path: string, schemas: Schema[], optional: boolean, parents: JsonSchema[]): void {
    if (entries.length >= MOST_FIELDS) return;
    const found = schemas.flatMap((schema) => values(schema));
    const options = found.map(({ option }) => option);
    const own = schemas.filter((schema) => typeof schema === "object");
    const isFixed = (option: JsonSchema): boolean => "const" in option || option.enum !== undefined;
    const types = found.flatMap(({ option, lists }) => {
      const names = isFixed(option)
        ? (option.enum ?? [option.const]).map(valueText)
        : [option.type ?? (option.allOf ? [] : "any")].flat(2);
      return lists > 0 && names.length > 1
        ? `(${names.join(" | ")})${"[]".repeat(lists)}`
        : names.map((name) => name + "[]".repeat(lists));
    });
    const holdsText = ({ option }: { option: JsonSchema }): boolean =>
      !isFixed(option) &&
      !option.allOf &&
      [option.type ?? "string"].flat().some((type) => type === "string" || (type === "object" && !option.properties));
    const texts = found.filter(holdsText);
    const trust = texts.every(({ trusted }) => trusted) ? t("trusted") : t("untrusted");
    const description = [...own, ...options].find((schema) => schema.description)?.description;
    if (path || !options.every((option) => option.properties || option.allOf)) {
      const notes = [
        [...new Set(types)].join(" | "),
        optional && t("optional"),
        own.some((schema) => hasMark(schema, root, "x-secret")) ? t("secret") : texts.length > 0 && trust,
        own.some((schema) => schema.deprecated) && t("deprecated"),
      ];
      entries.push({
        term: path || "data",
        text: description ? t(description) : "",
        notes: notes.filter((note) => note !== false),
      });
    }

    const objects = options.filter((option) => !parents.includes(option) && parents.length < DEEPEST);
    const shapes = objects.filter((option) => option.properties);
    const child = (key: string, children: Schema[], mayLack: boolean): void =>
      visit(path ? `${path}.${key}` : key, children, mayLack, [...parents, ...objects]);
    for (const key of new Set(shapes.flatMap((shape) => Object.keys(shape.properties ?? {})))) {
      const children = shapes.flatMap(({ properties = {} }) =>
        Object.hasOwn(properties, key) ? [properties[key]] : [],
      );
      const requires = (shape: JsonSchema): boolean => shape.required?.includes(key) ?? false;
      child(key, children, options.some((option) => option.allOf) ? !shapes.some(requires) : !shapes.every(requires));
    }
    const others = objects
      .map((option) => option.additionalProperties)
      .filter((other) => typeof other === "object" && Object.keys(other).length > 0);
    if (others.length > 0) child("*", others, false);
  }

  visit("", [root], false, []);
  return entries;
}
