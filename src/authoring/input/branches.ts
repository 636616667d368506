// An input that is a union of objects has the flags of all its branches.
import type { Flag } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { fixedValues } from "../../foundations/schema/keywords.ts";
import { alternatives } from "../../foundations/schema/parts.ts";
import type { Command } from "../declaration/model.ts";
import type { Values } from "./layers.ts";
import { usageError } from "./usage.ts";
import { isShared } from "./validate.ts";

function couldMatch({ properties = {}, required = [] }: JsonSchema, values: Values): boolean {
  const fits = ([key, schema]: [string, JsonSchema]): boolean =>
    Object.hasOwn(values, key) ? (fixedValues(schema)?.includes(values[key]) ?? true) : !required.includes(key);
  return Object.entries(properties).every(fits);
}

/** Schema libraries drop the keys of the other branches, so such a flag would silently do nothing. */
export function checkBranch(command: Command, values: Values, labelOf: (flag: Flag) => string): void {
  const { input } = command.shape;
  const branch = alternatives(input, input).find((one) => couldMatch(one, values));
  const stray = flagsOf(input).find(
    ({ property }) =>
      Object.hasOwn(values, property) && !branch?.properties?.[property] && !isShared(command, property),
  );
  if (branch && stray)
    throw usageError("{flag} does not go with the rest of the input.", { flag: labelOf(stray) }, "See --help.");
}
