// What a declaration says about a plan and its steps.
import type { Report } from "../operations/steps.ts";
import type { AnyMutation } from "./declaration.ts";

export type AnyReport = Report<unknown, unknown, unknown>;

const LABEL_LENGTH = 200;

export function labelOf({ label }: Pick<AnyMutation, "label">, step: unknown): string {
  const text = label?.(step) ?? `${JSON.stringify(step)}`;
  return text.length > LABEL_LENGTH ? `${text.slice(0, LABEL_LENGTH)}…` : text;
}

export const fieldsOf = (value: unknown): object => (typeof value === "object" && value) || {};

/** The command's own data. */
export function dataOf({ result, step }: AnyMutation, report: AnyReport): object {
  const parts = step ? [report.steps[0], report.done[0]?.outcome] : [report.facts];
  return Object.assign({}, ...(result ? [result(report)] : parts.map(fieldsOf)), { dryRun: report.dryRun });
}
