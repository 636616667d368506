import type { PlanContext } from "sobre";
import { encodePath, pathFields } from "sobre/files";
import type { Facts, Reason } from "./report.ts";

const shown = (path: string): string => encodePath(path).toString();

/** Accounts for every file that the plan leaves where it is, or renames. */
export class Ledger {
  readonly #facts: Facts = { skipped: [], repeatedNames: [] };
  readonly #failures: { path: string; error: NodeJS.ErrnoException }[] = [];

  skip(path: string, reason: Reason, twin?: string): void {
    this.#facts.skipped.push({ ...pathFields("path", path), reason, ...(twin && pathFields("duplicateOf", twin)) });
  }

  rename(from: string, to: string): void {
    this.#facts.repeatedNames.push({ ...pathFields("from", from), ...pathFields("to", to) });
  }

  /** Takes the errors of the system and of `filePlan`. Anything else, such as a cancellation, ends the plan. */
  fail(paths: string[], error: unknown): void {
    if (!(error instanceof Error && ("syscall" in error || "exit" in error))) throw error;
    for (const path of paths) {
      this.skip(path, "failed");
      this.#failures.push({ path, error: error as Error });
    }
  }

  /** Files that cannot be handled make the result partial, or refuse the run if nothing else can be done either. */
  close(steps: number, ctx: PlanContext<"UNREADABLE">): Facts {
    // A plan without the files that do not fit would be its key's answer for good, even once there is space.
    const full = this.#failures.find(({ error }) => error.code === "DISK_FULL");
    if (full) throw full.error;
    for (const { path, error } of this.#failures) {
      // The culprit may be a companion of the file, or its folder.
      const values = { path: shown(error.path ?? path), reason: error.code ?? "" };
      const unreadable = error.syscall && ctx.error("UNREADABLE", "{path} cannot be read ({reason}).", { values });
      const failure: NodeJS.ErrnoException = unreadable || error;
      if (steps === 0) throw failure;
      const message = ctx.t("Left {path} in place: {reason}", { path: shown(path), reason: failure.message });
      ctx.fail(failure.code as string, message, pathFields("path", path));
    }
    return this.#facts;
  }
}
