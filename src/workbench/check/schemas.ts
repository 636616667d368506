import envelope from "../../../spec/envelope.schema.json" with { type: "json" };
import event from "../../../spec/event.schema.json" with { type: "json" };
import manifest from "../../../spec/manifest.schema.json" with { type: "json" };
import { compileValidator } from "../../foundations/codec/validator.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

function validator(schema: object): ReturnType<typeof compileValidator> {
  const problemOf = compileValidator(schema as JsonSchema);
  // Output that is not JSON arrives here as undefined.
  return (value) => problemOf(value ?? null);
}

// The envelope inside an event has rules of its own.
const $defs = { ...event.$defs, envelope: {} };

export const envelopeProblem = validator(envelope);
export const eventProblem = validator({ ...event, $defs });
export const shortEventProblem = validator({ $ref: "#/$defs/readable", $defs });
export const manifestProblem = validator(manifest);
