/** The picked names at one level. A name without a map of its own is taken whole. */
export type Picks = Map<string, Picks | undefined>;

export function parsePicks(paths: readonly string[]): Picks {
  const picks: Picks = new Map();
  for (const [name, group] of groupByFirstName(paths)) {
    picks.set(name, group.includes("") ? undefined : parsePicks(group));
  }
  return picks;
}

function groupByFirstName(paths: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name = "", ...rest] of paths.map((path) => path.split("."))) {
    groups.set(name, [...(groups.get(name) ?? []), rest.join(".")]);
  }
  return groups;
}
