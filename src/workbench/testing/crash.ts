import { deepStrictEqual } from "node:assert";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Tool } from "../../authoring/tool/tool.ts";
import { inTemporaryFolder, type RunToolOptions, runTool, runWithBoundaries, type ToolRun } from "./run-tool.ts";

export interface CrashScenario {
  /** Fills an empty folder, the same way each time, and gives the command line to run. */
  setUp(folder: string): readonly string[] | Promise<readonly string[]>;
  /** Gives all that the command may have changed, for comparing with a clean run. */
  observe(folder: string): unknown;
  env?: RunToolOptions["env"];
}

export interface CrashReport {
  /** The boundaries that were crashed at, in order. */
  apply: string[];
  /** Empty for a command that has no undo. */
  undo: string[];
}

const KEY = "crash-test";
const FLAGS = ["--format", "json", "--yes"];

/** Runs a command line, and crashes it at the boundary with this index, if it comes to one. */
export async function runToolAndCrash(
  tool: Tool,
  argv: readonly string[],
  { at, ...options }: RunToolOptions & { at: number },
): Promise<{ crashedAt: string | undefined }> {
  let passed = 0;
  let crashedAt: string | undefined;
  await runWithBoundaries(tool, argv, options, (name) => {
    if (passed++ < at) return undefined;
    crashedAt = name;
    return new Error(`Crashed at ${name}.`);
  });
  return { crashedAt };
}

const essence = ({ exitCode, envelope }: ToolRun): unknown => ({
  exitCode,
  error: envelope?.error?.code,
  data: envelope?.data,
});

/**
 * Crashes a command at each of its boundaries in turn, runs it again with the same key, and throws unless the exit
 * code, the data and what `observe` sees equal a clean run's. Then it does the same to the command's undo.
 */
export function crashAtEveryBoundary(tool: Tool, scenario: CrashScenario): Promise<CrashReport> {
  return inTemporaryFolder(async (root) => {
    const folder = join(root, "work");
    const options = { env: scenario.env, state: join(root, "state") };

    /** Makes the world anew, and gives the command line under test. */
    async function prepare(undoing: boolean): Promise<string[]> {
      for (const path of [folder, options.state]) rmSync(path, { recursive: true, force: true });
      mkdirSync(folder);
      const argv = [...FLAGS, "--operation-id", KEY, ...(await scenario.setUp(folder))];
      if (!undoing) return argv;
      await runTool(tool, argv, options);
      return [...FLAGS, "operations", "undo", KEY];
    }

    async function crashEach(undoing: boolean): Promise<string[]> {
      const clean = await runTool(tool, await prepare(undoing), options);
      const error = clean.envelope?.error;
      if (error?.code === "NOT_UNDOABLE") return [];
      if (error && clean.exitCode !== 5) throw new Error(`The clean run failed with ${error.code}: ${error.message}`);
      const expected = { run: essence(clean), world: await scenario.observe(folder) };
      const boundaries: string[] = [];
      for (let at = 0; ; at++) {
        const argv = await prepare(undoing);
        const { crashedAt } = await runToolAndCrash(tool, argv, { ...options, at });
        if (crashedAt === undefined) return boundaries;
        boundaries.push(crashedAt);
        const resumed = await runTool(tool, argv, options);
        try {
          deepStrictEqual({ run: essence(resumed), world: await scenario.observe(folder) }, expected);
        } catch (cause) {
          const where = `boundary ${at} (${crashedAt}) of the ${undoing ? "undo" : "command"}`;
          throw new Error(
            `After a crash at ${where}, resuming did not end as a clean run does.\n${(cause as Error).message}`,
          );
        }
      }
    }

    return { apply: await crashEach(false), undo: await crashEach(true) };
  });
}
