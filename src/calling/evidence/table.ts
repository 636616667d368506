import { type Column, type Layout, layOut } from "./columns.ts";
import { cutNote, inline, jsonLength } from "./notation.ts";
import type { Shown } from "./select.ts";

/** Fewer rows than this are easier to read whole, and rules would save little. */
const ROWS_FOR_RULES = 8;
const MOST_COLUMNS = 64;
/** An object with more fields than this goes on one line, since each line costs a token more than a comma. */
const FIELDS_FOR_LINES = 12;

type Row = Shown | undefined;

function columnOf(name: string, values: Row[]): Column {
  return {
    name,
    cells: values.map((value) => (value ? inline(value) : "absent")),
    texts: values.map((value) => (value?.kind === "scalar" ? value.text : undefined)),
  };
}

/** One column for each field of a list of objects. An object that every row has gets dotted columns. */
function columnsOf(rows: Row[], prefix: string): Column[] | undefined {
  const values = new Map<string, Row[]>();
  for (const [index, row] of rows.entries()) {
    if (row?.kind !== "object" || row.total || row.fields.length === 0) return undefined;
    for (const [key, value] of row.fields) {
      let column = values.get(key);
      if (!column) {
        column = new Array<Row>(rows.length).fill(undefined);
        values.set(key, column);
      }
      // Two keys can read the same once they are scrubbed.
      if (column[index] || values.size > MOST_COLUMNS) return undefined;
      column[index] = value;
    }
  }
  return [...values].flatMap(
    ([key, column]) => columnsOf(column, `${prefix}${key}.`) ?? columnOf(prefix + key, column),
  );
}

type Written = Layout & { cells: string[] };

/** A closing quote and the line break after it make one token, so a quoted column goes last. */
function arrange(columns: Written[]): Written[] {
  const quoted = columns.findLast(({ cells }) => cells[0]?.endsWith('"'));
  return quoted ? [...columns.filter((column) => column !== quoted), quoted] : columns;
}

/** Each heading states all its values, so that a reader never looks further back than the nearest one. */
function rowLines(layouts: Layout[], ordered: Written[]): string[] {
  const headings = layouts.flatMap(({ heading }) => heading ?? []);
  const excepted = layouts.filter(({ exceptions }) => exceptions?.size);
  return (ordered[0] as Written).cells.map((_, row) => {
    let line = ordered.reduce((start, { cells }, index) => `${start}${index > 0 ? "," : ""}${cells[row]}`, "");
    for (const { name, exceptions } of excepted) if (exceptions?.has(row)) line += `,${name}=${exceptions.get(row)}`;
    if (headings.every(({ cells }) => row > 0 && cells[row] === cells[row - 1])) return line;
    return `${headings.map(({ name, cells }) => `${name}=${cells[row]}`).join(",")}:\n${line}`;
  });
}

/** A list as a header, rules and rows, or nothing if one line serves as well. Rows are not indented: it costs tokens. */
function table(list: Shown & { kind: "list" }, indent: string): string | undefined {
  const { items, total } = list;
  if (items.length < 2) return undefined;
  const records = columnsOf(items, "");
  const columns = records ?? (items[0]?.kind === "scalar" ? [columnOf("value", items)] : undefined);
  if (!columns) return undefined;

  let layouts = items.length >= ROWS_FOR_RULES ? layOut(columns) : [];
  if (!records && !layouts[0]?.rule?.startsWith("full ")) return undefined;
  if (!layouts.some((layout) => layout.cells)) layouts = columns.map(({ name, cells }) => ({ name, cells }));
  const written = layouts.filter((layout): layout is Written => layout.cells !== undefined);
  const ordered = items.length >= ROWS_FOR_RULES ? arrange(written) : written;

  const rules = layouts.flatMap(({ rule }) => rule ?? []);
  const headed = layouts.flatMap(({ heading }) => heading?.name ?? []);
  if (headed.length > 0) rules.push(`each heading gives ${headed.join(" and ")} for the rows down to the next heading`);
  const note = total ? ` ${cutNote(items.length, total, "items")}` : "";
  return [
    `${items.length} ${records ? `rows of ${ordered.map(({ name }) => name).join(",")}` : "values"}${note}`,
    ...rules.map((rule) => `${indent} ${rule}`),
    ...rowLines(layouts, ordered),
  ].join("\n");
}

/** A named value as lines, where that is no longer than JSON: a table for a list, and a line for each field of an object. */
export function block(name: string, value: Shown, indent = ""): string {
  const oneLine = `${indent}${name}: ${inline(value)}`;
  if (value.kind === "scalar") return oneLine;
  const asJson = indent.length + name.length + 2 + jsonLength(value);
  if (value.kind === "list") {
    const rows = table(value, indent);
    const lines = `${indent}${name}: ${rows}`;
    return rows && Buffer.byteLength(lines) <= asJson ? lines : oneLine;
  }
  if (value.fields.length === 0) return oneLine;
  const note = value.total ? ` ${cutNote(value.fields.length, value.total, "fields")}` : "";
  const fields = value.fields.map(([key, field]) => block(key, field, `${indent} `));
  const lines = `${indent}${name}:${note}\n${fields.join("\n")}`;
  const isSmallResult = indent === "" && fields.length <= FIELDS_FOR_LINES;
  return Buffer.byteLength(lines) <= (isSmallResult ? asJson : Buffer.byteLength(oneLine)) ? lines : oneLine;
}
