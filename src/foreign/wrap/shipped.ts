// The build turns these files into data, so that a run needs no YAML parser for them.
import type { Adapter } from "./adapter.ts";

const SHIPPED: Record<string, () => Promise<{ default: unknown }>> = {
  git: () => import("../../../adapters/git.yaml"),
  npm: () => import("../../../adapters/npm.yaml"),
  rg: () => import("../../../adapters/rg.yaml"),
  rsync: () => import("../../../adapters/rsync.yaml"),
  tofu: () => import("../../../adapters/tofu.yaml"),
};
const OTHER_NAMES = new Map([
  ["ripgrep", "rg"],
  ["opentofu", "tofu"],
]);

export const SHIPPED_NAMES: string = Object.keys(SHIPPED).join(", ");

export async function shippedAdapter(given: string): Promise<Adapter | undefined> {
  const name = OTHER_NAMES.get(given) ?? given;
  return Object.hasOwn(SHIPPED, name) ? ((await SHIPPED[name]?.())?.default as Adapter) : undefined;
}
