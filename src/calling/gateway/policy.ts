import { failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { matcher } from "../client/glob.ts";
import { excerpt } from "../client/results.ts";
import type { PlanSummary } from "../client/types.ts";

/** Approves in advance those plans of an operation that stay within some bounds. */
export interface Allowance {
  /** A name or a glob. */
  operation: string;
  maxSteps?: number | undefined;
  /** `false` leaves a plan that deletes anything, or is destructive, to a person. */
  deletes?: boolean | undefined;
}

export interface PolicySettings {
  /** Operations, by name or glob, whose plans need nobody's approval. */
  allow?: readonly (string | Allowance)[] | undefined;
  /** Operations, by name or glob, that are not served. It wins over `allow`. */
  deny?: readonly string[] | undefined;
  /** Serves no command with effects. */
  readOnly?: boolean | undefined;
  /** The folders that path inputs must stay inside. */
  roots?: readonly string[] | undefined;
}

/** The file steps that can take a file away, and the usual names of an author's own. */
const mayDelete = (kind: string): boolean =>
  /delete|remove|erase|drop|destroy|purge|prune|^(?:deduplicate|merge|revert)$/i.test(kind);

/** A bound that cannot be checked is not met. */
function isWithin({ maxSteps, deletes }: Allowance, summary: PlanSummary | undefined): boolean {
  if (maxSteps !== undefined && !(summary && summary.steps <= maxSteps)) return false;
  if (deletes !== false) return true;
  return summary !== undefined && !summary.destructive && !Object.keys(summary.kinds ?? {}).some(mayDelete);
}

/** A name that matches nothing is a mistake, and in `deny` one that would leave a command open. */
function refuseUnknown(verb: "allow" | "deny", globs: readonly string[], commands: readonly CommandManifest[]): void {
  const unknown = globs.find((glob) => !commands.map(({ operation }) => operation).some(matcher([glob])));
  if (unknown === undefined) return;
  const names = commands.filter(({ effect }) => verb === "deny" || effect !== "read").map(({ operation }) => operation);
  const message =
    verb === "allow"
      ? "There is no operation {name} to allow. Those with effects are: {operations}."
      : "There is no operation {name} to deny. The operations are: {operations}.";
  throw failure("INVALID_ARGUMENTS", message, {
    values: { name: excerpt(unknown), operations: names.join(", ") || "none" },
  });
}

export class Policy {
  readonly #allowances: (Allowance & { matches(operation: string): boolean })[];
  readonly #denies: (operation: string) => boolean;
  readonly #readOnly: boolean;

  constructor({ allow = [], deny = [], readOnly = false }: PolicySettings, commands: readonly CommandManifest[]) {
    const allowances = allow.map((one) => (typeof one === "string" ? { operation: one } : one));
    const globs = allowances.map(({ operation }) => operation);
    refuseUnknown("allow", globs, commands);
    refuseUnknown("deny", deny, commands);
    this.#allowances = allowances.map((one) => ({ ...one, matches: matcher([one.operation]) }));
    this.#denies = matcher(deny);
    this.#readOnly = readOnly;
  }

  serves({ operation, effect }: CommandManifest): boolean {
    return !this.#denies(operation) && !(this.#readOnly && effect !== "read");
  }

  /** Whether `allow` has this very name, and not only a glob that matches it. */
  names(operation: string): boolean {
    return this.#allowances.some((one) => one.operation === operation);
  }

  /** Without a summary, it tells whether every plan of the operation is approved in advance. */
  allows(operation: string, summary?: PlanSummary): boolean {
    return this.#allowances.some((one) => one.matches(operation) && isWithin(one, summary));
  }
}
