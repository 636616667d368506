// Judges each rule, and turns its verdict into a finding.
import { SECRET_CANARY } from "./environment.ts";
import type { Rule } from "./rule.ts";
import { shellLine } from "./shell.ts";
import type { Target } from "./target.ts";
import { skip, Verdict } from "./verdict.ts";

export interface Finding {
  rule: string;
  operation: string;
  status: "passed" | "failed" | "skipped";
  message: string;
  /** A shell line that shows the failure in a copy of the fixture. */
  run?: string;
  reproduce: string;
  fix: string;
}

export interface Reporting {
  /** The command line that checks one rule again. */
  reproduce(rule: string): string[];
  onProgress(completed: number, total: number): void;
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

/** Redacts the caller's secrets. The checker's own made-up one stays, because a reproduction needs it. */
export function withoutSecrets(text: string, { setting }: Target): string {
  const given = setting.lab.secrets.filter((secret) => secret !== SECRET_CANARY);
  return given.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}

export async function judgeAll(target: Target, rules: Rule[], waived: Rule[], options: Reporting): Promise<Finding[]> {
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
