import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import type { Layout } from "../../foundations/display/table.ts";
import { visible } from "../../foundations/display/visible.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import { DefaultView } from "./default-view.ts";
import { createView, type View } from "./view.ts";

// biome-ignore lint/suspicious/noExplicitAny: each command's view takes its own data
export type TextView = (data: any, view: View) => string;

/** A copy with the control characters of every string and key spelled out. */
function visibleData(value: unknown, originals: Map<string, string>): unknown {
  if (typeof value === "string") {
    const shown = visible(value);
    if (shown !== value) originals.set(shown, value);
    return shown;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => visibleData(item, originals));
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) {
    const field = visibleData(copy[key], originals);
    let shown = visible(key);
    if (shown !== key) {
      delete copy[key];
      // A key with a newline and one with a backslash and an n now read alike, and both must be shown.
      while (Object.hasOwn(copy, shown)) shown += " ";
    }
    copy[shown] = field;
  }
  return copy;
}

export const isPlan = (data: unknown, command: CommandManifest | undefined): boolean =>
  command !== undefined && command.effect !== "read" && (data as { dryRun?: unknown } | null)?.dryRun === true;

/** A command's data through its own view, or the default one. A plan is never cut: people decide by it. */
export function dataText(
  data: unknown,
  command: CommandManifest | undefined,
  text: TextView | undefined,
  given: Layout,
  t: Translate,
): string {
  const plan = isPlan(data, command);
  const layout = { ...given, cut: !plan };
  const originals = new Map<string, string>();
  const view = createView(layout, t, originals);
  if (text) {
    const shown: unknown = text(visibleData(data, originals), view);
    if (typeof shown !== "string") throw new TypeError(`A text view must return a string, not ${typeof shown}.`);
    return shown;
  }

  const schema = command?.output ?? {};
  const defaults = new DefaultView(schema, t, view.size);
  const orNothing = (shown: string): string => shown || (layout.width === Infinity ? "" : view.dim(t("No results.")));
  if (typeof data !== "object" || data === null || Array.isArray(data)) {
    return orNothing(defaults.render(data, schema, layout));
  }
  if (command?.list && "items" in data) return orNothing(defaults.render(data.items, schema.properties?.items, layout));
  if (!command || command.effect === "read") return orNothing(defaults.render(data, schema, layout));

  const { dryRun: _, ...fields } = data as Record<string, unknown>;
  const body = defaults.render(fields, schema, layout);
  if (!plan) return body || t("Done.");
  return `${view.bold(t("Plan: {summary}", { summary: visible(t(command.summary)) }))}${body && `\n\n${body}`}`;
}
