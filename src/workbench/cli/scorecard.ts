import type { View } from "../../index.ts";
import type { Report } from "../check/check.ts";
import type { Finding } from "../check/findings.ts";

type Shown = Omit<Finding, "run"> & { run?: string | undefined };
type ShownReport = Pick<Report, "tool"> & {
  findings: Shown[];
  level?: string | undefined;
  adapter?: string | undefined;
};

function grouped(findings: Shown[], keyOf: (finding: Shown) => string): [Shown, ...Shown[]][] {
  const groups = new Map<string, [Shown, ...Shown[]]>();
  for (const finding of findings) {
    const group = groups.get(keyOf(finding));
    if (group) group.push(finding);
    else groups.set(keyOf(finding), [finding]);
  }
  return [...groups.values()];
}

/** Lists the rules that passed and those that were skipped. The failures and their fixes come last, nearest the prompt. */
export function scorecard(report: ShownReport, view: View): string {
  const rules = grouped(report.findings, ({ rule }) => rule);
  const having = (group: Shown[], status: Finding["status"]): Shown[] => group.filter((one) => one.status === status);
  const failing = rules.map((group) => having(group, "failed")).filter((group) => group.length > 0);
  const passing = rules.filter((group) => having(group, "failed").length === 0 && having(group, "passed").length > 0);
  const skipped = rules.filter((group) => having(group, "skipped").length === group.length).map(([first]) => first);
  const ids = (findings: Shown[]): string => findings.map(({ rule }) => rule).join(", ");

  const passedLines = passing.map((group) => {
    const share = group.length > 1 ? view.dim(`${having(group, "passed").length}/${group.length}`) : "";
    return [view.green("✓"), group[0].rule, share];
  });
  const skippedLines = grouped(skipped, ({ message }) => message).map(
    (group) => `${view.wrap(ids(group), "- ")}\n${view.indent(view.dim(group[0].message))}`,
  );
  const failures = failing.map((group) => {
    const { rule, fix, reproduce } = group[0] as Shown;
    const cases = group.flatMap(({ operation, message, run }) => [
      view.wrap(message, `${operation}: `),
      ...(run ? [view.dim(`  $ ${run}`)] : []),
    ]);
    const advice = [view.wrap(fix, `${view.t("Fix:")} `), `${view.t("Again:")} ${reproduce}`];
    return `${view.red("✗")} ${view.bold(rule)}\n${view.indent([...cases, ...advice].join("\n"))}`;
  });
  const totals = view.t("Rules for {tool}: {passed} passed, {failed} failed, {skipped} skipped", {
    tool: report.tool,
    passed: passing.length,
    failed: failing.length,
    skipped: skipped.length,
  });
  return [
    passedLines.length > 0 ? view.table(passedLines) : "",
    skippedLines.length > 0 ? `${view.yellow(view.t("Skipped"))}\n${skippedLines.join("\n")}` : "",
    ...failures,
    view.bold(report.level ? `${totals}\n${view.t("Level reached: {level}", { level: report.level })}` : totals),
    report.adapter
      ? `# ${view.t("The start of an adapter for sobre wrap")}\n${view.lines(report.adapter).join("\n").trimEnd()}`
      : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}
