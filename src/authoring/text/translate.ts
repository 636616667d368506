import { fill, type MessageValues } from "../../foundations/contract/failure.ts";
import type { Host } from "../run/host.ts";
import type { RunOptions } from "../run/options.ts";

type Catalogue = Readonly<Record<string, string>>;
export type Translations = Readonly<Record<string, Catalogue | (() => Promise<{ default: Catalogue }>)>>;
export type Translate = (message: string, values?: MessageValues) => string;

const BUILT_IN: Translations = { es: () => import("./spanish.ts") };

/** The locale never reaches machine mode, where the same input must give the same bytes. */
export async function loadTranslator(
  translations: Translations | undefined,
  options: RunOptions,
  env: Host["env"],
): Promise<Translate> {
  const locale = options.lang ?? (options.format === "text" ? env.LC_ALL || env.LC_MESSAGES || env.LANG : undefined);
  const [, language, region] = /^([a-z]{2,3})(?:[_-]([a-z]{2}))?\b/i.exec(locale ?? "") ?? [];
  if (!language) return fill;
  const tags = [language.toLowerCase(), `${language.toLowerCase()}-${region?.toUpperCase()}`];
  const messages = new Map<string, string>();
  for (const source of [BUILT_IN, translations].flatMap((all) => tags.map((tag) => all?.[tag] ?? {}))) {
    const catalogue = typeof source === "function" ? (await source()).default : source;
    for (const [english, translated] of Object.entries(catalogue)) messages.set(english, translated);
  }
  return (message, values) => fill(messages.get(message) ?? message, values);
}
