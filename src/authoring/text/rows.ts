import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { type Layout, Table } from "../../foundations/display/table.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import { dataText, type TextView } from "./data-text.ts";
import { DefaultView } from "./default-view.ts";
import { createView } from "./view.ts";

/** Lays out a list's items a batch at a time, with `view` if there is one, or else as one table that goes on. */
export function rowsText(
  command: CommandManifest,
  layout: Layout,
  t: Translate,
): (items: unknown[], view: TextView | undefined) => string {
  const schema = command.output.properties?.items;
  const defaults = new DefaultView(command.output, t, createView(layout, t).size);
  const table = new Table(layout);
  const keys = new Set<string>();
  return (items, view) =>
    view ? dataText(items, command, view, layout, t) : defaults.render(items, schema, layout, { table, keys });
}
