import type { Level } from "./levels.ts";
import type { Subject } from "./subject.ts";
import type { Target } from "./target.ts";

/** A rule passes by returning, and otherwise ends with `fail` or `skip`. */
export type Rule = {
  /** Stable: people list it in `--skip` and in their CI. */
  id: string;
  level: Level;
  /** Breaking it would break the callers of any program, so it also judges one that has a JSON format of its own. */
  anyTool?: true;
  /** What holds when it passes. */
  summary: string;
  fix: string;
} & (
  | { tool(target: Target): Promise<unknown> }
  /** Judged once for each command. */
  | { command(subject: Subject, target: Target): Promise<unknown> }
  /** Judged once for each command that has effects. */
  | { effect(subject: Subject, target: Target): Promise<unknown> }
);
