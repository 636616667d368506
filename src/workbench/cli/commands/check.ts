import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as v from "valibot";
import { parseDuration } from "../../../foundations/contract/quantities.ts";
import { SANDBOX_ERRORS } from "../../../foundations/sandbox/errors.ts";
import { query } from "../../../index.ts";
import { CONTRACT_JSON_FLAG, check, NotStarted, type Report } from "../../check/check.ts";
import { toJunit } from "../../check/junit.ts";
import { LEVELS } from "../../check/levels.ts";
import { NO_SUCCESS } from "../../check/target.ts";
import { requiredCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS } from "../manifest-source.ts";
import { scorecard } from "../scorecard.ts";

const RUN_TIMEOUT = "30s";

const text = (description: string) => v.pipe(v.string(), v.description(description));
const texts = (description: string) => v.optional(v.pipe(v.array(v.string()), v.description(description)), []);
const toggle = (description: string) => v.optional(v.pipe(v.boolean(), v.description(description)), false);
const count = v.pipe(v.number(), v.integer());

const input = v.object({
  command: requiredCommandLine,
  fixture: v.optional(text("The folder that examples run in; each run gets a copy")),
  manifest: v.optional(text("Take the manifest from this file")),
  effects: toggle("Also apply effects for real, in the copies"),
  network: toggle("Give commands with effects the network"),
  unconfined: toggle("Run the tool outside the sandbox, with all your rights"),
  level: v.optional(v.pipe(v.picklist(LEVELS), v.description("Check only the rules up to this level"))),
  jsonFlag: v.optional(text("The arguments that select JSON, as in --json-flag=--json"), CONTRACT_JSON_FLAG),
  exit: texts("What an exit code of a foreign tool means, as in 1=ok or 3=NOT_FOUND"),
  env: texts("Give the tool a variable: NAME for your own value, or NAME=VALUE"),
  rule: texts("Check only this rule"),
  skip: texts("Report this rule as skipped"),
  junit: v.optional(text("Also write the report to this file as JUnit XML")),
  runTimeout: v.optional(text("The time limit for each run of the tool"), RUN_TIMEOUT),
});

const output = v.object({
  tool: v.string(),
  level: v.optional(
    v.pipe(v.picklist(["none", ...LEVELS]), v.description("The level that the tool was seen to reach")),
  ),
  passed: count,
  failed: count,
  skipped: count,
  findings: v.array(
    v.object({
      rule: v.string(),
      operation: v.string(),
      status: v.picklist(["passed", "failed", "skipped"]),
      message: v.string(),
      run: v.optional(text("A shell line that shows the failure in a copy of the fixture")),
      reproduce: text("The command that checks this rule again"),
      fix: v.string(),
    }),
  ),
  adapter: v.optional(text("For a foreign tool, the start of an adapter for sobre wrap")),
});

function reproduction(given: v.InferOutput<typeof input>, rule: string): string[] {
  const { fixture, manifest, effects, network, unconfined, jsonFlag, exit, env, runTimeout, command } = given;
  return [
    ["sobre", "check", "--rule", rule],
    fixture === undefined ? [] : `--fixture=${fixture}`,
    manifest === undefined ? [] : `--manifest=${manifest}`,
    effects ? "--effects" : [],
    network ? "--network" : [],
    unconfined ? "--unconfined" : [],
    exit.map((setting) => `--exit=${setting}`),
    jsonFlag === CONTRACT_JSON_FLAG ? [] : `--json-flag=${jsonFlag}`,
    runTimeout === RUN_TIMEOUT ? [] : `--run-timeout=${runTimeout}`,
    env.map((setting) => `--env=${setting}`),
    ["--", ...command],
  ].flat();
}

export default query({
  summary: "Judge any tool against the contract by running it",
  description:
    "Runs the manifest's examples, each in a sandbox with a fresh copy of the fixture. " +
    "A tool with no manifest is taken to be one read-only command line.",
  input,
  positional: ["command"],
  flags: {
    fixture: { path: true },
    manifest: { path: true },
    junit: { path: true },
    unconfined: { env: "SOBRE_CHECK_UNCONFINED" },
  },
  output,
  trusted: ["findings.rule", "findings.fix"],
  errors: {
    ...MANIFEST_ERRORS,
    SANDBOX_UNAVAILABLE: SANDBOX_ERRORS.SANDBOX_UNAVAILABLE,
    CHECK_FAILED: { exit: 4, retryable: false, report: true, summary: "The tool breaks a rule" },
    TOOL_NOT_STARTED: { exit: 3, retryable: false, summary: "The program cannot be started" },
    REPORT_NOT_WRITTEN: { exit: 4, retryable: false, report: true, summary: "The JUnit file cannot be written" },
  },
  examples: [{ args: ["--rule", "stdout-json", "--", "sh", "hello.sh"], summary: "Check one rule" }],
  async run(given, ctx) {
    const runLimitMs = parseDuration(given.runTimeout);
    if (!runLimitMs) throw ctx.error("INVALID_ARGUMENTS", "--run-timeout needs a time, such as 30s.");
    const checking = check({
      ...given,
      manifest: given.manifest === undefined ? undefined : await loadManifest({ file: given.manifest }, ctx),
      runLimitMs,
      callerEnv: ctx.env,
      signal: ctx.signal,
      reproduce: (rule) => reproduction(given, rule),
      onNoSandbox: ({ options: { hint = "" } }) =>
        ctx.warn(
          "NO_SANDBOX",
          `${ctx.t("There is no sandbox, so only read commands are run, and they are not confined.")} ${hint}`,
        ),
      onProgress: (completed, total) => ctx.progress(completed, total),
    });
    // A cancelled check still has runs to end and folders to remove.
    ctx.defer(() => checking.catch(() => {}));
    const report: Report = await checking.catch((cause) => {
      if (!(cause instanceof NotStarted) && cause?.code !== "ERR_INVALID_ARG_VALUE") throw cause;
      const values = { program: given.command[0] ?? "" };
      throw ctx.error("TOOL_NOT_STARTED", "{program} is missing, or is not a program.", { values, cause });
    });

    if (report.findings.some(({ message }) => message === NO_SUCCESS)) {
      ctx.warn(
        "NO_EXAMPLE_SUCCEEDED",
        ctx.t("No example succeeded, so many rules were skipped. Try --fixture, --env and --network."),
      );
    }
    if (given.junit !== undefined) {
      const file = given.junit;
      await mkdir(dirname(file), { recursive: true })
        .then(() => writeFile(file, toJunit(report)))
        .catch((cause) => {
          const values = { file, code: cause.code };
          throw ctx.error("REPORT_NOT_WRITTEN", "{file} cannot be written ({code}).", { values, cause, data: report });
        });
    }
    if (report.failed === 0) return report;
    const values = { failed: report.failed, total: report.findings.length };
    throw ctx.error("CHECK_FAILED", "{failed} of {total} checks failed.", { values, data: report });
  },
  text: scorecard,
});
