import { failure } from "../../foundations/contract/failure.ts";
import { type Command, describeSchema } from "../tool/command.ts";
import type { Run } from "../tool/run.ts";
import { Page } from "./page.ts";
import { type Answer, Result } from "./result.ts";

function chooseVersion(run: Run, { shape, declaration }: Command): Answer {
  const wanted = run.options.schemaVersion ?? shape.schemaVersion;
  if (wanted === shape.schemaVersion) {
    const { output, item } = shape;
    if (!declaration.textFields || run.options.format !== "text" || run.options.fields) return { output, item };
    const { properties } = describeSchema(declaration.textFields, "textFields", "output");
    return { output: { ...output, properties: { ...output.properties, ...properties } }, item };
  }
  const supported = [...Object.keys(shape.earlier ?? {}), shape.schemaVersion];
  const schemas = supported.includes(wanted) ? shape.earlier?.[wanted] : undefined;
  if (!schemas) {
    throw failure(
      "UNSUPPORTED_SCHEMA_VERSION",
      "{operation} cannot answer in schema version {wanted}. It has: {supported}.",
      {
        values: { operation: run.operation, wanted, supported: supported.join(", ") },
        details: { supported },
      },
    );
  }
  run.schemaVersion = wanted;
  return { ...schemas, earlier: declaration.earlier?.[wanted] };
}

/** Settles what the run will answer with, so that a bad version, field or cursor is refused before any work. */
export async function prepareResult(run: Run, command: Command): Promise<Result> {
  const whole = chooseVersion(run, command);
  const { fields } = run.options;
  const answer = fields ? await (await import("./fields.ts")).keepFields(whole, fields, command.shape.list) : whole;
  return new Result(run, command, answer, command.shape.list ? new Page(run) : undefined);
}
