import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { adapterFor } from "./adapter.ts";
import { canStart, resolveCommandLine } from "./command-line.ts";
import { baseEnvironment, type Environment, passedVariables, SECRET_CANARY } from "./environment.ts";
import { Fixture } from "./fixture.ts";
import { Lab } from "./lab.ts";
import { isWithinLevel, type Level, levelReached } from "./levels.ts";
import type { Rule } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { findSandbox } from "./sandbox.ts";
import { shellLine } from "./shell.ts";
import type { Setting } from "./subject.ts";
import { discover, type Target } from "./target.ts";
import { skip, Verdict } from "./verdict.ts";

export const CONTRACT_JSON_FLAG = "--format json";

interface CheckOptions {
  command: string[];
  fixture?: string | undefined;
  manifest?: Manifest | undefined;
  effects: boolean;
  network: boolean;
  unconfined: boolean;
  level?: Level | undefined;
  jsonFlag: string;
  exit: string[];
  env: string[];
  rule: string[];
  skip: string[];
  runLimitMs: number;
  callerEnv: Environment;
  signal: AbortSignal;
  /** The command line that checks one rule again. */
  reproduce(rule: string): string[];
  /** This machine has no sandbox, for the reason in the error. */
  onNoSandbox(error: Failure): void;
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
  /** Absent when rules were left out, since those might have failed. */
  level?: Level | "none";
  passed: number;
  failed: number;
  skipped: number;
  findings: Finding[];
  /** For a foreign tool: the start of an adapter for `sobre wrap`. */
  adapter?: string;
}

export class NotStarted extends Error {}

function exitMeanings(settings: readonly string[]): Map<number, string> {
  return new Map(
    settings
      .flatMap((list) => list.split(","))
      .map((setting) => {
        const [, code, meaning] = /^(\d{1,3})=(ok|retryable|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)$/.exec(setting) ?? [];
        if (meaning && Number(code) > 0 && Number(code) < 256) return [Number(code), meaning];
        throw failure("INVALID_ARGUMENTS", "--exit cannot read {setting}.", {
          values: { setting },
          hint: "Give a code from 1 to 255 and its meaning, as in 1=ok, 75=retryable or 3=NOT_FOUND.",
        });
      }),
  );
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
  if (target.setting.foreign && !rule.anyTool) {
    return [
      [target.name, async () => skip("The rule is part of the contract, which the tool does not claim to keep.")],
    ];
  }
  if ("tool" in rule) return [[target.name, () => rule.tool(target)]];
  const judge = "command" in rule ? rule.command : rule.effect;
  const subjects = target.subjects.filter((subject) => "command" in rule || subject.hasEffects);
  if (subjects.length > 0) return subjects.map((subject) => [subject.operation, () => judge(subject, target)]);
  return [[target.name, async () => skip("command" in rule ? "The tool has no command." : "No command has effects.")]];
}

/** The canary stays, because a reproduction needs it. */
function withoutSecrets(text: string, { setting }: Target): string {
  const given = setting.lab.secrets.filter((secret) => secret !== SECRET_CANARY);
  return given.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}

async function judgeAll(target: Target, rules: Rule[], waived: Rule[], options: CheckOptions): Promise<Finding[]> {
  const { passedSecrets } = target.setting.lab;
  const withoutSecret = (word: string): string =>
    passedSecrets.reduce((rest, [name, value]) => (rest === `--env=${name}=${value}` ? `--env=${name}` : rest), word);
  const redact = (text: string): string => withoutSecrets(text, target);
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

async function labFor(options: CheckOptions): Promise<Lab> {
  const { callerEnv, signal, network, unconfined } = options;
  const fixture = options.fixture === undefined ? undefined : new Fixture(options.fixture);
  const passed = passedVariables(options.env, callerEnv);
  const commandLine = resolveCommandLine(options.command, fixture);
  if (!canStart(commandLine, passed.PATH ?? callerEnv.PATH)) throw new NotStarted();

  const found = unconfined ? undefined : await findSandbox(callerEnv, signal);
  const isMissing = found instanceof Failure;
  if (isMissing) options.onNoSandbox(found);
  return new Lab({
    commandLine,
    fixture,
    env: baseEnvironment(callerEnv),
    passed,
    limitMs: options.runLimitMs,
    signal,
    sandbox: isMissing ? undefined : found,
    refusal: isMissing
      ? "The command has effects, and there is no sandbox. --unconfined runs it without one."
      : undefined,
    network,
  });
}

async function adapterOf(target: Target): Promise<Pick<Report, "adapter">> {
  const run = target.manifest ? undefined : await target.subjects[0]?.examples[0]?.plain();
  if (!run?.hasData || (run.envelope && !target.setting.foreign)) return {};
  return { adapter: withoutSecrets(adapterFor(target.setting, run), target) };
}

/** Judges a tool by running it. */
export async function check(options: CheckOptions): Promise<Report> {
  const chosen = rulesNamed(options.rule);
  const waived = rulesNamed(options.skip);
  const exits = exitMeanings(options.exit);
  const lab = await labFor(options);
  const jsonFlag = options.jsonFlag.split(/\s+/).filter(Boolean);
  const setting: Setting = { lab, jsonFlag, exits, foreign: false, effects: options.effects };
  try {
    const target = await discover(setting, options.manifest);
    setting.foreign = !target.manifest && (options.jsonFlag !== CONTRACT_JSON_FLAG || exits.size > 0);
    if (setting.foreign) lab.dataExits = [0, ...[...exits.keys()].filter((code) => exits.get(code) === "ok")];

    const isAsked = (rule: Rule): boolean =>
      chosen.length > 0 ? chosen.includes(rule) : isWithinLevel(rule, options.level ?? "effects");
    const findings = await judgeAll(target, RULES.filter(isAsked), waived, options);
    const count = (status: Finding["status"]): number => findings.filter((one) => one.status === status).length;
    const isWhole = chosen.length === 0 && waived.length === 0;
    return {
      tool: target.name,
      ...(isWhole && !setting.foreign && { level: levelReached(RULES, findings) }),
      passed: count("passed"),
      failed: count("failed"),
      skipped: count("skipped"),
      findings,
      ...(chosen.length === 0 && (await adapterOf(target))),
    };
  } finally {
    lab.close();
  }
}
