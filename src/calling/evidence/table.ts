import { type Column, type Layout, layOut } from "./columns.ts";
import { cutNote, inline } from "./notation.ts";
import type { Shown } from "./select.ts";

/** Fewer rows than this are easier to read whole, and rules would save little. */
const ROWS_FOR_RULES = 8;
const MOST_COLUMNS = 64;
const SHORT_ROWS = "a short row repeats the rest of the row above";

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
      const column = values.get(key) ?? new Array<Row>(rows.length).fill(undefined);
      // Two keys can read the same once they are scrubbed.
      if (column[index] || values.set(key, column).size > MOST_COLUMNS) return undefined;
      column[index] = value;
    }
  }
  return [...values].flatMap(
    ([key, column]) => columnsOf(column, `${prefix}${key}.`) ?? columnOf(prefix + key, column),
  );
}

type Written = Layout & { cells: string[] };

/** The order of the columns that rows hold, and how many of the first are never left to the row above. */
function arrange(columns: Written[]): { ordered: Written[]; fixed: number } {
  const repeats = ({ cells }: Written): string[] => cells.filter((cell, row) => cell === cells[row - 1]);
  const ranked = columns
    .map((column) => ({ column, same: repeats(column) }))
    .sort((a, b) => a.same.length - b.same.length);
  const repeating = ranked.slice(1).filter(({ column, same }) => same.length * 3 >= column.cells.length);
  const saved = repeating.reduce((sum, { same }) => sum + same.join(",").length, 0);
  const last = saved > 2 * SHORT_ROWS.length ? repeating.map(({ column }) => column) : [];
  const first = columns.filter((column) => !last.includes(column));
  // A closing quote and the line break after it make one token.
  const quoted = first.findLastIndex(({ cells }) => cells[0]?.endsWith('"'));
  if (quoted >= 0) first.push(...first.splice(quoted, 1));
  return { ordered: [...first, ...last], fixed: first.length };
}

function rowLines(layouts: Layout[], ordered: Written[], fixed: number): string[] {
  const cells = ordered.map((layout) => layout.cells);
  const headings = layouts.flatMap(({ heading }) => heading ?? []);
  const excepted = layouts.filter(({ exceptions }) => exceptions?.size);
  return (cells[0] as string[]).map((first, row) => {
    let heading = "";
    for (const { name, cells } of headings) if (cells[row] !== cells[row - 1]) heading += `,${name}=${cells[row]}`;
    let line = heading ? `${heading.slice(1)}:\n${first}` : first;
    let end = cells.length;
    while (end > fixed && cells[end - 1]?.[row] === cells[end - 1]?.[row - 1]) end--;
    for (let column = 1; column < end; column++) line += `,${cells[column]?.[row]}`;
    for (const { name, exceptions } of excepted) if (exceptions?.has(row)) line += `,${name}=${exceptions.get(row)}`;
    return line;
  });
}

/** A list as a header, rules and rows, or nothing if one line serves as well. Rows are not indented: it costs tokens. */
export function table(list: Shown & { kind: "list" }, indent: string): string | undefined {
  const { items, total } = list;
  if (items.length < 2) return undefined;
  const records = columnsOf(items, "");
  const columns = records ?? (items[0]?.kind === "scalar" ? [columnOf("value", items)] : undefined);
  if (!columns) return undefined;

  let layouts = items.length >= ROWS_FOR_RULES ? layOut(columns) : [];
  if (!records && !layouts[0]?.rule?.startsWith("full ")) return undefined;
  if (!layouts.some((layout) => layout.cells)) layouts = columns.map(({ name, cells }) => ({ name, cells }));
  const written = layouts.filter((layout): layout is Written => layout.cells !== undefined);
  const { ordered, fixed } =
    items.length >= ROWS_FOR_RULES ? arrange(written) : { ordered: written, fixed: written.length };

  const rules = [...layouts.flatMap(({ rule }) => rule ?? []), ...(fixed < ordered.length ? [SHORT_ROWS] : [])];
  const note = total ? ` ${cutNote(items.length, total, "items")}` : "";
  return [
    `${items.length} ${records ? `rows of ${ordered.map(({ name }) => name).join(",")}` : "values"}${note}`,
    ...rules.map((rule) => `${indent} ${rule}`),
    ...rowLines(layouts, ordered, fixed),
  ].join("\n");
}

/** A named value as lines: an object has a line for each field, and a list is a table where that is shorter. */
export function block(name: string, value: Shown, indent = ""): string {
  if (value.kind === "object" && value.fields.length > 0) {
    const note = value.total ? ` ${cutNote(value.fields.length, value.total, "fields")}` : "";
    return `${indent}${name}:${note}\n${value.fields.map(([key, field]) => block(key, field, `${indent} `)).join("\n")}`;
  }
  return `${indent}${name}: ${(value.kind === "list" && table(value, indent)) || inline(value)}`;
}
