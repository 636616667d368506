import { type BarRow, renderBar, renderBars } from "../../foundations/display/bars.ts";
import { type Colors, oneLine } from "../../foundations/display/colors.ts";
import { formatCount, formatSize } from "../../foundations/display/numbers.ts";
import { type Alignment, type Layout, renderPairs, Table } from "../../foundations/display/table.ts";
import { renderTree, type TreeEntry } from "../../foundations/display/tree.ts";
import { visible } from "../../foundations/display/visible.ts";
import { hang, indented } from "../../foundations/display/width.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import { DefaultView } from "./default-view.ts";

export interface TableOptions {
  /** One for each column. Rows that are objects have their keys as the default. */
  header?: readonly string[];
  /** One for each column. By default, numbers and sizes go right. */
  align?: readonly (Alignment | undefined)[];
  /** `false` never cuts a cell: a table that is too wide becomes one block for each row. */
  cut?: boolean;
}

/** What a command's `text` is given to lay out its data. Only the colours made here reach the terminal. */
export interface View extends Colors {
  /** Translates a message and fills its `{name}` places. */
  t: Translate;
  /** The terminal's columns, or `Infinity` when the text goes elsewhere. */
  width: number;
  /** `1.5 MB` */
  size(bytes: number): string;
  /** `12,345` */
  count(value: number): string;
  /** A bar of `width` columns (20), filled to `fraction` (0 to 1). */
  bar(fraction: number, width?: number): string;
  /** A bar chart with one line for each row. */
  bars(rows: readonly BarRow[]): string;
  /** Rows are all arrays of cells, or all objects. */
  table(rows: readonly (readonly unknown[])[] | readonly object[], options?: TableOptions): string;
  /** Labels with their values aligned beside them. */
  pairs(pairs: readonly (readonly [label: string, value: unknown])[]): string;
  /** Paths that are separated by `/`, in the order given. */
  tree(paths: Iterable<TreeEntry>): string;
  /** Any data, as the default view shows it. */
  show(data: unknown): string;
  /** Breaks a line between words to fit the terminal. Later lines are indented past `lead`. */
  wrap(text: string, lead?: string): string;
  /** Moves lines two columns to the right. */
  indent(text: string): string;
  /** The lines of one of the data's strings, for a value that is meant to have several. */
  lines(text: string): string[];
}

/** `originals` holds the data's strings as they were before their control characters were spelled out. */
export function createView(layout: Layout, translate: Translate, originals?: ReadonlyMap<string, string>): View {
  const sample = translate("1,234.5");
  const count = (value: number): string => formatCount(value, sample);
  const size = (bytes: number): string => formatSize(bytes, sample);
  const defaults = new DefaultView({}, translate, size);
  return {
    ...layout.colors,
    t(message, values = {}) {
      const safe = Object.entries(values).map(([name, value]) => [name, oneLine(`${value}`)]);
      return translate(message, Object.fromEntries(safe));
    },
    width: layout.width,
    size,
    count,
    bar: (fraction, width = 20) => renderBar(fraction, width),
    bars: (rows) => renderBars(rows, layout, count),
    table(rows, { header, align, cut = layout.cut } = {}) {
      const columns = defaults.columns(rows, undefined).map((column, index) => ({
        cells: column.cells,
        header: header ? (header[index] ?? "") : column.header,
        align: align?.[index],
      }));
      return new Table({ ...layout, cut }).add(columns);
    },
    pairs: (pairs) =>
      renderPairs(
        pairs.map(([label, value]) => [label, defaults.inline(value)]),
        layout,
      ),
    tree: (paths) => renderTree(paths, layout),
    show: (data) => defaults.render(data, undefined, layout),
    wrap: (text, lead = "") => hang(oneLine(lead), oneLine(text), layout.width),
    indent: indented,
    lines: (text) =>
      (originals?.get(text) ?? text)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .map((line) => line.split("\t").map(visible).join("\t")),
  };
}
