// The contract's levels (spec/levels.md), and the one that a set of findings shows.

/** Each includes those before it. */
export const LEVELS = ["core", "streaming", "full", "effects"] as const;
export type Level = (typeof LEVELS)[number];

interface Placed {
  id: string;
  level: Level;
}

/** A level is not reached by having its rules skipped: these must have passed for some command. */
const PROOF: Record<Level, string[]> = {
  core: ["data-schema"],
  streaming: ["event-order"],
  full: ["schema-version"],
  effects: ["dry-run-changes-nothing", "retry-replays"],
};

export const isWithinLevel = (rule: Placed, level: Level): boolean =>
  LEVELS.indexOf(rule.level) <= LEVELS.indexOf(level);

export function levelReached(rules: readonly Placed[], findings: { rule: string; status: string }[]): Level | "none" {
  const has = (id: string, status: string): boolean => findings.some((one) => one.rule === id && one.status === status);
  const holds = (level: Level): boolean =>
    PROOF[level].every((id) => has(id, "passed")) &&
    !rules.some((rule) => rule.level === level && has(rule.id, "failed"));
  const firstMissed = LEVELS.findIndex((level) => !holds(level));
  return firstMissed < 0 ? "effects" : (LEVELS[firstMissed - 1] ?? "none");
}
