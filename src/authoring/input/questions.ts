// Asks a person for one input, again and again until the answer is valid.
import { Failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { Command, Invocation } from "../declaration/model.ts";
import { secretParts } from "../declaration/secret-inputs.ts";
import type { Values } from "./layers.ts";
import { expandPaths } from "./paths.ts";
import { problemWith } from "./validate.ts";
import { readWhole } from "./variables.ts";

/** Shows a question. It gives nothing if nobody can be asked, or nothing was typed. */
export type Ask = (question: Flag & { problem?: string | undefined }) => Promise<string | undefined>;

export async function askFor(
  call: Invocation,
  command: Command,
  flag: Flag,
  known: Values,
  ask: Ask,
): Promise<unknown> {
  for (let problem: string | undefined; ; ) {
    const typed = await ask({ ...flag, problem });
    if (typed === undefined) return undefined;
    try {
      const value = expandPaths(await readWhole(typed, flag, flag.name), flag, flag.name, call.host.env);
      problem = await problemWith(call, command, { ...known, [flag.property]: value }, flag);
      if (problem !== undefined) continue;
      call.secrets.add(secretParts(value, flag.schema, flag.root));
      return value;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problem = flag.schema["x-secret"]
        ? call.translate("The secret does not have the form that it should.")
        : call.translate(error.template, error.options.values);
    }
  }
}
