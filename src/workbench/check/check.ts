import { failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { resolveCommandLine, shellLine } from "./command-line.ts";
import { baseEnvironment, type Environment, passedVariables } from "./environment.ts";
import { Fixture } from "./fixture.ts";
import { Lab } from "./lab.ts";
import type { Rule } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import type { Setting } from "./subject.ts";
import { discover, type Target } from "./target.ts";
import { skip, Verdict } from "./verdict.ts";

export const CONTRACT_JSON_FLAG = "--format json";

interface CheckOptions {
  command: string[];
  fixture?: string | undefined;
  manifest?: Manifest | undefined;
  effects: boolean;
  jsonFlag: string;
  env: string[];
  rule: string[];
  skip: string[];
  runLimitMs: number;
  callerEnv: Environment;
  signal: AbortSignal;
  /** The command line that checks one rule again. */
  reproduce(rule: string): string[];
  onProgress(completed: number, total: number): void;
}

export interface Finding {
  rule: string;
  operation: string;
  status: "passed" | "failed" | "skipped";
  message: string;
  /** The run that showed a failure, as it would be typed in a copy of the fixture. */
  run?: string;
  reproduce: string;
  fix: string;
}

export interface Report {
  tool: string;
  passed: number;
  failed: number;
  skipped: number;
  findings: Finding[];
}

function rulesNamed(ids: readonly string[]): Rule[] {
  return ids
    .flatMap((list) => list.split(","))
    .map((id) => {
      const rule = RULES.find((candidate) => candidate.id === id);
      if (rule) return rule;
      const values = { id, ids: RULES.map((known) => known.id).join(", ") };
      throw failure("INVALID_ARGUMENTS", "There is no rule {id}.", { values, hint: "The rules are {ids}." });
    });
}

/** What a rule is judged on: the tool, or each command that it concerns. */
function casesOf(rule: Rule, target: Target): [operation: string, judge: () => Promise<unknown>][] {
  if ("tool" in rule) return [[target.name, () => rule.tool(target)]];
  const judge = "command" in rule ? rule.command : rule.effect;
  const subjects = target.subjects.filter((subject) => "command" in rule || subject.hasEffects);
  if (subjects.length > 0) return subjects.map((subject) => [subject.operation, () => judge(subject, target)]);
  return [[target.name, async () => skip("command" in rule ? "The tool has no command." : "No command has effects.")]];
}

async function judgeAll(target: Target, rules: Rule[], waived: Rule[], options: CheckOptions): Promise<Finding[]> {
  const { secrets, passedSecrets } = target.setting.lab;
  const withoutSecret = (word: string): string =>
    passedSecrets.reduce((rest, [name, value]) => (rest === `--env=${name}=${value}` ? `--env=${name}` : rest), word);
  const redact = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
  const cases = rules.flatMap((rule) =>
    casesOf(rule, target).map(([operation, judge]) => ({ rule, operation, judge })),
  );
  let completed = 0;

  // Settled, not raced, so that no run is still using its workspace when the folder is removed.
  const results = await Promise.allSettled(
    cases.map(async ({ rule, operation, judge }): Promise<Finding> => {
      const advice = { reproduce: redact(shellLine(options.reproduce(rule.id).map(withoutSecret))), fix: rule.fix };
      try {
        if (waived.includes(rule)) skip("Left out by --skip.");
        await judge();
        return { rule: rule.id, operation, status: "passed", message: `${rule.summary}.`, ...advice };
      } catch (error) {
        if (!(error instanceof Verdict)) throw error;
        const { status, run } = error;
        const shown = run && { run: redact(run.line) };
        const where = "tool" in rule && run?.operation.startsWith(`${operation}.`) ? run.operation : operation;
        return { rule: rule.id, operation: where, status, message: redact(error.message), ...shown, ...advice };
      } finally {
        options.onProgress(++completed, cases.length);
      }
    }),
  );
  return results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** Judges a tool by running it. Rejects with the system's error if the program cannot be started. */
export async function check(options: CheckOptions): Promise<Report> {
  const chosen = rulesNamed(options.rule);
  const waived = rulesNamed(options.skip);
  const fixture = options.fixture === undefined ? undefined : new Fixture(options.fixture);
  const passed = passedVariables(options.env, options.callerEnv);
  const lab = new Lab({
    commandLine: resolveCommandLine(options.command, fixture),
    fixture,
    env: baseEnvironment(options.callerEnv),
    passed,
    limitMs: options.runLimitMs,
    signal: options.signal,
  });
  const setting: Setting = {
    lab,
    jsonFlag: options.jsonFlag.split(/\s+/).filter(Boolean),
    foreign: options.jsonFlag !== CONTRACT_JSON_FLAG,
    effects: options.effects,
  };
  try {
    const target = await discover(setting, options.manifest);

    if (target.manifest) setting.foreign = false;
    const rules = RULES.filter((rule) => chosen.length === 0 || chosen.includes(rule));
    const findings = await judgeAll(target, rules, waived, options);
    const count = (status: Finding["status"]): number => findings.filter((one) => one.status === status).length;
    return { tool: target.name, passed: count("passed"), failed: count("failed"), skipped: count("skipped"), findings };
  } finally {
    lab.close();
  }
}
