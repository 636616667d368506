import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";
import { findProgram } from "../../foundations/process/programs.ts";
import { adapterFor } from "./adapter.ts";
import { resolveCommandLine } from "./command-line.ts";
import { baseEnvironment, passedVariables } from "./environment.ts";
import { exitMeanings } from "./exits.ts";
import { type Finding, judgeAll, type Reporting, withoutSecrets } from "./findings.ts";
import { Fixture } from "./fixture.ts";
import { Lab } from "./lab.ts";
import { isWithinLevel, type Level, levelReached } from "./levels.ts";
import type { Rule } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { findSandbox } from "./sandbox.ts";
import type { Setting } from "./subject.ts";
import { discover, type Target } from "./target.ts";

export const CONTRACT_JSON_FLAG = "--format json";

interface CheckOptions extends Reporting {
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
  /** This machine has no sandbox, for the reason in the error. */
  onNoSandbox(error: Failure): void;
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

async function labFor(options: CheckOptions): Promise<Lab> {
  const { callerEnv, signal, network, unconfined } = options;
  const fixture = options.fixture === undefined ? undefined : new Fixture(options.fixture);
  const passed = passedVariables(options.env, callerEnv);
  const commandLine = resolveCommandLine(options.command, fixture);
  // Inside the sandbox, a missing program would show only as a shell's exit code.
  if (!findProgram(commandLine.words[0] ?? "", passed.PATH ?? callerEnv.PATH ?? "")) throw new NotStarted();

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
