import { failure } from "../../foundations/contract/failure.ts";

/** Refuses an argument or a flag, saying what kind of value it must have. */
export function demand(holds: boolean, name: string, kind: string): asserts holds {
  if (!holds) throw failure("INVALID_ARGUMENTS", "{name} must be {kind}.", { values: { name, kind } });
}
