import type { StandardSchemaV1 } from "@standard-schema/spec";
import { failure } from "../../foundations/contract/failure.ts";
import { flagsOf } from "../../foundations/contract/flags.ts";
import type { Schema } from "../declaration/declaration.ts";
import type { Command, Invocation } from "../declaration/model.ts";
import { secretParts } from "../declaration/secret-inputs.ts";
import { type Gathered, labelOf } from "./gather.ts";

export interface Validated {
  input: unknown;
  /** The options of the command's scope. */
  options: unknown;
}

const ISSUES_SHOWN = 10;
const ISSUE_LENGTH = 300;

function describeIssue(
  call: Invocation,
  { shape }: Command,
  issue: StandardSchemaV1.Issue,
  origins: Gathered["origins"],
): { path: string; label: string; message: string } {
  const steps = [...(issue.path ?? [])].map((step) => String(typeof step === "object" ? step.key : step));
  const flag = flagsOf(shape.input).find(({ property }) => property === steps[0]);
  const label = flag
    ? (origins.get(flag.property) ?? labelOf(shape, flag)) +
      steps
        .slice(1)
        .map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
        .join("")
    : steps.join(".");
  // A library's message may quote a secret in part, which redaction would not recognise.
  const message = flag?.schema["x-secret"]
    ? call.translate("The secret does not have the form that it should.")
    : call.secrets.redact(call.translate(issue.message));
  return {
    path: steps.join("."),
    label: label || "input",
    message: message.length > ISSUE_LENGTH ? `${message.slice(0, ISSUE_LENGTH)}…` : message,
  };
}

async function validate(
  call: Invocation,
  command: Command,
  schema: Schema | undefined,
  value: object,
  origins: Gathered["origins"],
): Promise<unknown> {
  const result = (await schema?.["~standard"].validate(value)) ?? { value };
  if (!result.issues) {
    // A default or a transform may give a secret that no source held. Other results, such as a client, are no text.
    for (const flag of flagsOf(command.shape.input)) {
      if (!flag.schema["x-secret"]) continue;
      const parts = secretParts(
        (result.value as Gathered["values"])?.[flag.property],
        flag.schema,
        command.shape.input,
      );
      call.secrets.add(parts.flat().filter((part) => typeof part === "string"));
    }
    return result.value;
  }
  const issues = result.issues.slice(0, ISSUES_SHOWN).map((issue) => describeIssue(call, command, issue, origins));
  throw failure("INVALID_ARGUMENTS", "{problems}", {
    values: { problems: issues.map(({ label, message }) => `${label}: ${message}`).join("; ") },
    details: { issues: issues.map(({ path, message }) => ({ path, message })) },
    hint: "See --help.",
  });
}

export async function validateInput(
  call: Invocation,
  command: Command,
  { values, origins }: Gathered,
): Promise<Validated> {
  if (!command.options) {
    return { input: await validate(call, command, command.declaration.input, { ...values }, origins), options: {} };
  }
  const { properties, schema } = command.options;
  const part = (shared: boolean): object =>
    Object.fromEntries(Object.entries(values).filter(([key]) => properties.includes(key) === shared));
  return {
    input: await validate(call, command, command.declaration.input, part(false), origins),
    options: await validate(call, command, schema, part(true), origins),
  };
}
