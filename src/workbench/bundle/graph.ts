// What the graph of a program's modules says about it.
import { dirname, sep } from "node:path";
import type { PluginContext } from "rolldown";
import { isScript, mentions, parseModule } from "./syntax.ts";

/** All that can be reached from `starts`, they included. */
export function closure<Item>(starts: Iterable<Item>, next: (item: Item) => Iterable<Item>): Set<Item> {
  const reached = new Set(starts);
  for (const item of reached) for (const other of next(item)) reached.add(other);
  return reached;
}

function allImportsOf(context: PluginContext, id: string): string[] {
  const { importedIds = [], dynamicallyImportedIds = [] } = context.getModuleInfo(id) ?? {};
  return [...importedIds, ...dynamicallyImportedIds];
}

export interface Signs {
  effects: boolean;
  /** It opens a database of its own. */
  sqlite: boolean;
  /** It declares a tool that nothing starts. */
  idle: boolean;
}

/** What the author's own modules show. Sobre's say nothing, because any tool can reach all of its code. */
export async function readSigns(context: PluginContext, entry: string): Promise<Signs> {
  const sobre = await context.resolve("sobre", entry);
  const isOwn = (id: string): boolean => !sobre || !id.startsWith(dirname(sobre.id) + sep);
  const own = [...closure([entry], (id) => allImportsOf(context, id).filter(isOwn))].filter(isScript);
  const codeOf = (id: string): string => context.getModuleInfo(id)?.code ?? "";
  const names = (name: string): boolean =>
    own.some((id) => codeOf(id).includes(name) && mentions(parseModule(context, codeOf(id), id), name));
  const starts = own.some((id) => /\.(?:main|run)\b/.test(codeOf(id)));
  const sqlite = own.some((id) => /["'](?:libsql|sobre\/sqlite)["']/.test(codeOf(id)));
  return { sqlite, effects: names("mutation"), idle: !starts && names("tool") };
}

/**
 * The modules that run at the start, up to the last one that lazy code needs too. Together in one chunk they keep their
 * order. Those after it stay in the entry's chunk, which nothing may need: it awaits `main()`, and so never finishes.
 */
export function sharedStart(context: PluginContext, entry: string): Set<string> {
  const [seen, order] = [new Set<string>(), [] as string[]];
  function visit(id: string): void {
    if (seen.has(id)) return;
    seen.add(id);
    for (const other of context.getModuleInfo(id)?.importedIds ?? []) visit(other);
    order.push(id);
  }
  visit(entry);
  const lazyEntries = order.flatMap((id) => context.getModuleInfo(id)?.dynamicallyImportedIds ?? []);
  const lazy = closure(lazyEntries, (id) => allImportsOf(context, id));
  return new Set(order.slice(0, order.findLastIndex((id) => lazy.has(id) && context.getModuleInfo(id)?.code) + 1));
}
