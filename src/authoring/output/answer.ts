import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { describeSchema } from "../declaration/command.ts";
import type { EarlierVersion } from "../declaration/declaration.ts";
import type { Call } from "../declaration/model.ts";

/** The schemas that this run answers in, after `--schema-version` and `--fields`. */
export interface AnswerSchemas {
  schemaVersion: string;
  output: JsonSchema;
  item?: JsonSchema | undefined;
  /** `item` before `--fields`. */
  wholeItem?: JsonSchema | undefined;
  earlier?: EarlierVersion<never, never> | undefined;
}

function chooseVersion({ command, manifest, options }: Call): AnswerSchemas {
  const { shape, declaration } = command;
  const wanted = options.schemaVersion ?? shape.schemaVersion;
  if (wanted === shape.schemaVersion) {
    const { schemaVersion, output, item } = shape;
    if (!declaration.textFields || options.format !== "text" || options.fields) return { schemaVersion, output, item };
    const { properties } = describeSchema(declaration.textFields, "textFields", "output");
    return { schemaVersion, output: { ...output, properties: { ...output.properties, ...properties } }, item };
  }
  const supported = [...Object.keys(shape.earlier ?? {}), shape.schemaVersion];
  const schemas = supported.includes(wanted) ? shape.earlier?.[wanted] : undefined;
  if (!schemas) {
    throw failure(
      "UNSUPPORTED_SCHEMA_VERSION",
      "{operation} cannot answer in schema version {wanted}. It has: {supported}.",
      {
        values: { operation: manifest.operation, wanted, supported: supported.join(", ") },
        details: { supported },
      },
    );
  }
  return { schemaVersion: wanted, ...schemas, earlier: declaration.earlier?.[wanted] };
}

/** Settles what the run will answer with before `--fields`, so that a bad version is refused before any work. */
export function chooseAnswer(call: Call): AnswerSchemas {
  const version = chooseVersion(call);
  return Object.assign(version, { wholeItem: version.item });
}
