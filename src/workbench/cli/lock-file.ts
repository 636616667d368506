import type { Manifest } from "../../foundations/contract/manifest.ts";
import { visible } from "../../foundations/display/visible.ts";
import { isObject } from "../../foundations/schema/keywords.ts";

export const LOCK_FORMAT = 1;

/** What a reviewer looks for first. All other keys follow in alphabetical order. */
const LEADING_KEYS = ["lockFormat", "contract", "name", "version", "path", "operation", "schemaVersion", "type"];

const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
const rank = (key: string): number => (LEADING_KEYS.includes(key) ? LEADING_KEYS.indexOf(key) : LEADING_KEYS.length);

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => rank(a) - rank(b) || compare(a, b)));
}

/** The manifest with one more key, in an order that does not depend on the order in which the tool wrote it. */
export function lockText(manifest: Manifest): string {
  const commands = manifest.commands.toSorted((a, b) => compare(a.path.join("\0"), b.path.join("\0")));
  const text = JSON.stringify({ ...manifest, commands, lockFormat: LOCK_FORMAT }, withSortedKeys, 2);
  return `${text.split("\n").map(visible).join("\n")}\n`;
}

/** The tool chooses its name, so the name must not be able to choose a folder. */
export const lockFileName = ({ name }: Manifest): string =>
  `${name.replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/^[.-]+/, "") || "tool"}.lock.json`;
