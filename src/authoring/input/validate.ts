import type { StandardSchemaV1 } from "@standard-schema/spec";
import { failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import type { Awaitable } from "../declaration/declaration.ts";
import type { Command, Invocation } from "../declaration/model.ts";
import { secretParts } from "../declaration/secret-inputs.ts";
import type { Values } from "./layers.ts";

export interface Validated {
  input: unknown;
  /** The options of the command's scope. */
  options: unknown;
}

/** What a message calls an input's value. */
type Label = (flag: Flag) => string;

const ISSUES_SHOWN = 10;
const ISSUE_LENGTH = 300;

function describeIssue(
  call: Invocation,
  { shape }: Command,
  issue: StandardSchemaV1.Issue,
): { flag: Flag | undefined; steps: string[]; message: string } {
  const steps = [...(issue.path ?? [])].map((step) => String(typeof step === "object" ? step.key : step));
  const flag = flagsOf(shape.input).find(({ property }) => property === steps[0]);
  // A library's message may quote a secret in part, which redaction would not recognise.
  const message = flag?.schema["x-secret"]
    ? call.translate("The secret does not have the form that it should.")
    : call.secrets.redact(call.translate(issue.message));
  return { flag, steps, message: message.length > ISSUE_LENGTH ? `${message.slice(0, ISSUE_LENGTH)}…` : message };
}

/** Runs the schema of the command's own input, or of its scope's options. */
function runSchema(command: Command, values: Values, shared: boolean): Awaitable<StandardSchemaV1.Result<unknown>> {
  const schema = shared ? command.options?.schema : command.declaration.input;
  const value = command.options
    ? Object.fromEntries(Object.entries(values).filter(([key]) => isShared(command, key) === shared))
    : { ...values };
  return schema?.["~standard"].validate(value) ?? { value };
}

export const isShared = ({ options }: Command, property: string): boolean =>
  options?.properties.includes(property) ?? false;

/** The parsed value, or else an error that names each problem. */
function accepted(
  call: Invocation,
  command: Command,
  result: StandardSchemaV1.Result<unknown>,
  labelOf: Label,
): unknown {
  const { input } = command.shape;
  if (!result.issues) {
    // A default or a transform may give a secret that no source held. A transform may also give something that is not
    // text, such as a client object, and that cannot be redacted.
    for (const { property, schema } of flagsOf(input).filter((flag) => flag.schema["x-secret"])) {
      const parts = secretParts((result.value as Values)?.[property], schema, input);
      call.secrets.add(parts.flat().filter((part) => typeof part === "string"));
    }
    return result.value;
  }
  const issues = result.issues.slice(0, ISSUES_SHOWN).map((issue) => describeIssue(call, command, issue));
  const problems = issues.map(({ flag, steps, message }) => {
    const inner = steps.slice(1).map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`));
    return `${flag ? labelOf(flag) + inner.join("") : steps.join(".") || "input"}: ${message}`;
  });
  throw failure("INVALID_ARGUMENTS", "{problems}", {
    values: { problems: problems.join("; ") },
    details: { issues: issues.map(({ steps, message }) => ({ path: steps.join("."), message })) },
    hint: "See --help.",
  });
}

export async function validateInput(
  call: Invocation,
  command: Command,
  values: Values,
  labelOf: Label,
): Promise<Validated> {
  const input = accepted(call, command, await runSchema(command, values, false), labelOf);
  const options = command.options ? accepted(call, command, await runSchema(command, values, true), labelOf) : {};
  return { input, options };
}

/** What is wrong with one input, if anything, while others may still be missing. */
export async function problemWith(
  call: Invocation,
  command: Command,
  values: Values,
  { property }: Flag,
): Promise<string | undefined> {
  const { issues = [] } = await runSchema(command, values, isShared(command, property));
  return issues.map((issue) => describeIssue(call, command, issue)).find(({ steps }) => steps[0] === property)?.message;
}
