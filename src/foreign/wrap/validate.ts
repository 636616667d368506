import schema from "../../../spec/adapter.schema.json" with { type: "json" };
import { formatPath } from "../../foundations/codec/errors.ts";
import { compileValidator } from "../../foundations/codec/validator.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Description } from "../description/read.ts";
import { Place, valueAt } from "./place.ts";

/** YAML reads `{name}` without quotes as a map with one empty key. */
const isBarePlaceholder = (value: unknown): boolean =>
  isObject(value) && Object.keys(value).length === 1 && Object.values(value)[0] === null;

/** Holds a description to the published schema of adapters. */
export function validateAdapter(description: Description): Promise<void> {
  const root = new Place(description);
  return root.naming(() => {
    const fault = compileValidator(schema)(description.value);
    if (!fault) return;
    const place = root.at(...fault.steps);
    const around = valueAt(description.value, fault.steps.slice(0, -1));
    if (typeof fault.steps.at(-2) === "number" && isBarePlaceholder(around)) {
      throw place.mistake("{place}: put quotes around {word}.", { word: `{${Object.keys(around as object)[0]}}` });
    }
    throw place.mistake("{place}: {reason}", {
      reason: `${formatPath(fault.steps) || "the adapter"} ${fault.problem}.`,
    });
  });
}
