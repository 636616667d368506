import { LIMITS } from "../../foundations/contract/limits.ts";
import { parseDuration, parseSize } from "../../foundations/contract/quantities.ts";
import type { Host } from "../run/host.ts";
import type { RunOptions } from "../run/options.ts";
import { expandHome } from "./paths.ts";
import { usageError } from "./usage.ts";

const wholeNumber = (text: string): number => (/^\d+$/.test(text) ? Number(text) : Number.NaN);

/** The flags that ask about the tool instead of running it. */
export interface About {
  help?: boolean;
  version?: boolean;
  describe?: boolean;
  llms?: boolean;
  completions?: "bash" | "zsh" | "fish";
}

export const ABOUT_FLAGS = ["help", "version", "describe", "llms", "completions"];

/** Reads the values of the standard flags, except those that `glance` has read. */
export function readOptions(flags: ReadonlyMap<string, unknown>, env: Host["env"]): Partial<RunOptions> {
  const read = <Value>(name: string, parse: (text: string) => Value | undefined): Value | number | undefined =>
    flags.has(name) ? (parse(flags.get(name) as string) ?? Number.NaN) : undefined;
  const parsed = {
    dryRun: flags.get("dry-run"),
    yes: flags.get("yes"),
    expectPlan: flags.get("expect-plan"),
    operationId: flags.get("operation-id"),
    cursor: flags.get("cursor"),
    schemaVersion: flags.get("schema-version"),
    input: flags.get("input"),
    config: flags.get("config"),
    limit: flags.get("limit") === "all" ? "all" : read("limit", wholeNumber),
    output: read("output", (path) => expandHome(path, "--output", env)),
    fields: read("fields", (text) => text.split(",").map((field) => field.trim())),
    timeoutMs: read("timeout", parseDuration),
    maxOutput: read("max-output", parseSize),
  } as Partial<RunOptions>;
  checkOptions(parsed);
  return parsed;
}

export function checkOptions({ limit, timeoutMs, maxOutput, operationId, expectPlan }: Partial<RunOptions>): void {
  const bad = (value: number | undefined): boolean =>
    value !== undefined && !(Number.isSafeInteger(value) && value > 0);
  if (limit !== "all" && bad(limit)) throw usageError("--limit must be a whole number above 0, or all.", {});
  if (bad(timeoutMs && Math.ceil(timeoutMs)))
    throw usageError("--timeout must be a time above 0 with its unit, such as 500ms, 30s or 5m.", {});
  if (bad(maxOutput)) throw usageError("--max-output must be a size above 0, such as 4096, 64KiB or 10MB.", {});
  // An unset shell variable must not turn a guarded run into a plain one.
  if (expectPlan === "") throw usageError("{flag} needs a value.", { flag: "--expect-plan" });
  if (operationId !== undefined && !(operationId.length > 0 && [...operationId].length <= LIMITS.operationIdLength)) {
    throw usageError("--operation-id must have 1 to {limit} characters.", { limit: LIMITS.operationIdLength });
  }
  // A store would change such a key, and could then take two keys for one.
  if (operationId !== undefined && (operationId.includes("\0") || !operationId.isWellFormed())) {
    throw usageError("--operation-id cannot hold a NUL or half of a surrogate pair.", {});
  }
}
