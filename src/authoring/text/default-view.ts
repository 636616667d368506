import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { oneLine } from "../../foundations/display/colors.ts";
import { type Column, type Layout, renderPairs, Table } from "../../foundations/display/table.ts";
import { hang, indented } from "../../foundations/display/width.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import { type Members, membersOf, type Schema } from "./members.ts";

type Fields = Record<string, unknown>;

/** Past this, rows have too little in common to share columns. */
const MOST_COLUMNS = 40;
const LONGEST_INLINE_LIST = 72;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;
const isFields = (value: unknown): value is Fields => isNested(value) && !Array.isArray(value);
const isFlatList = (value: unknown): value is unknown[] => Array.isArray(value) && !value.some(isNested);
const countsBytes = (key: string): boolean => /^bytes(?![a-z]|_?[Pp]er)|[a-z0-9](?:Bytes|_bytes)$/.test(key);

/** Lays out any JSON: fields as aligned pairs, lists of records as tables, and what is nested under headings. */
export class DefaultView {
  readonly #root: JsonSchema;
  readonly #t: Translate;
  readonly #size: (bytes: number) => string;
  readonly #members = new Map<Schema, Members>();
  readonly #words: { yes: string; no: string; none: string };

  constructor(root: JsonSchema, t: Translate, size: (bytes: number) => string) {
    this.#root = root;
    this.#t = t;
    this.#size = size;
    this.#words = { yes: t("yes"), no: t("no"), none: t("none") };
  }

  /** `earlier` is the table that these rows go on with, and the keys that it has had. */
  render(value: unknown, schema: Schema, layout: Layout, earlier?: { table: Table; keys: Set<string> }): string {
    if (isFields(value)) return this.#fields(value, schema, layout);
    if (!Array.isArray(value)) return hang("", oneLine(this.inline(value)), layout.width);
    if (!value.some(isNested)) return value.map((item) => oneLine(this.inline(item))).join("\n");
    const { items } = this.#membersOf(schema);
    const keys = this.#isFlat(value) ? this.#keys(value, items, earlier?.keys) : [];
    if (keys.length > 0 && keys.length <= MOST_COLUMNS) {
      return (earlier?.table ?? new Table(layout)).add(this.columns(value, items, keys));
    }
    const inner = { ...layout, width: layout.width - 2 };
    const blocks = value.map((item) => this.render(item, items, inner) || this.#words.none);
    return blocks.map((block) => `${layout.colors.dim("-")} ${indented(block).slice(2)}`).join("\n");
  }

  /** One value on one line. */
  inline(value: unknown, isSize = false): string {
    if (typeof value === "string") return value;
    if (typeof value === "number") return isSize ? this.#size(value) : `${value}`;
    if (typeof value === "boolean") return value ? this.#words.yes : this.#words.no;
    if (!isNested(value)) return value === undefined ? "" : "-";
    if (Array.isArray(value)) return value.map((item) => this.inline(item)).join(", ");
    return Object.entries(value)
      .map(([key, field]) => `${key}: ${this.inline(field, countsBytes(key))}`)
      .join(", ");
  }

  columns(rows: readonly object[], schema: Schema, keys = this.#keys(rows, schema)): Column[] {
    return keys.map((key) => {
      const isSize = countsBytes(key);
      // A row that lacks a key such as `constructor` would otherwise inherit one.
      const inherited = key in {};
      let numbers = true;
      const cells = rows.map((row) => {
        const value = inherited && !Object.hasOwn(row, key) ? undefined : (row as Fields)[key];
        numbers &&= typeof value === "number";
        return this.inline(value, isSize);
      });
      return { header: Array.isArray(rows[0]) ? undefined : this.#field(key, schema).label, cells, numbers };
    });
  }

  /** The keys that any row has, in the schema's order where it gives one. */
  #keys(rows: readonly object[], schema: Schema, found = new Set<string>()): string[] {
    const previous: string[] = [];
    for (const row of rows) {
      let index = 0;
      // Rows mostly repeat the keys of the one before, and comparing is much faster than a set.
      for (const key in row) {
        if (previous[index] !== key) found.add(key);
        previous[index++] = key;
      }
    }
    const declared = [...this.#membersOf(schema).fields.keys()];
    return [...new Set([...declared.filter((key) => found.has(key)), ...found])];
  }

  #isFlat(rows: unknown[]): rows is object[] {
    if (Array.isArray(rows[0])) return rows.every(isFlatList);
    return rows.every((row) => {
      if (!isFields(row)) return false;
      for (const key in row) if (isNested(row[key]) && !this.#fitsLine(row[key])) return false;
      return true;
    });
  }

  #fitsLine(value: object): boolean {
    return isFlatList(value) && this.inline(value).length <= LONGEST_INLINE_LIST;
  }

  #membersOf(schema: Schema): Members {
    const members = this.#members.get(schema) ?? membersOf(schema, this.#root, this.#t);
    this.#members.set(schema, members);
    return members;
  }

  /** A key that is not declared is data, and stays as it is. */
  #field(key: string, parent: Schema): { label: string; schema: Schema } {
    const { fields, otherFields } = this.#membersOf(parent);
    return fields.get(key) ?? { label: key, schema: otherFields };
  }

  #fields(fields: Fields, schema: Schema, layout: Layout): string {
    const pairs: [string, string][] = [];
    const sections: string[] = [];
    for (const [key, value] of Object.entries(fields)) {
      const { label, schema: inner } = this.#field(key, schema);
      if (isNested(value) && Object.keys(value).length === 0) pairs.push([label, layout.colors.dim(this.#words.none)]);
      else if (!isNested(value) || this.#fitsLine(value)) pairs.push([label, this.inline(value, countsBytes(key))]);
      else {
        const count = Array.isArray(value) ? ` ${layout.colors.dim(`(${value.length})`)}` : "";
        const body = this.render(value, inner, { ...layout, width: layout.width - 2 });
        sections.push(`${layout.colors.bold(oneLine(label))}${count}\n${indented(body)}`);
      }
    }
    return (pairs.length > 0 ? [renderPairs(pairs, layout), ...sections] : sections).join("\n\n");
  }
}
