// A saved operation's input, with the secrets that the journal left out of it taken from the environment.

import { describeCommand } from "../../authoring/declaration/manifest.ts";
import type { Call } from "../../authoring/declaration/model.ts";
import { findCommand } from "../../authoring/declaration/tree.ts";
import { gatherInput } from "../../authoring/input/gather.ts";
import { mapStrings, stringsIn } from "../../foundations/codec/plain-data.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { escapeRegExp } from "../../foundations/secrets/secrets.ts";
import { saltOf } from "../operations/header.ts";
import { PageCodec } from "../operations/pages.ts";
import type { Operation } from "../operations/store.ts";

export interface SavedInput {
  plainInput: Record<string, Json>;
  /** The command's own inputs that are still redacted. No step sees them, so undo and settle can do without. */
  missing: string[];
}

export function secretNotKept({ id }: Operation, name: string): Failure {
  return failure("OPERATION_ID_REUSED", "The input {name} of operation {id} held a secret, which was not kept.", {
    values: { id, name },
    hint: "Give that input in its environment variable, or repeat the first command with this --operation-id.",
  });
}

/**
 * Whether `given` is `kept` with something in place of each redaction. All else must match, because it says where the
 * operation acted.
 */
function fillsIn(given: string, kept: unknown): boolean {
  // If the whole value was redacted, nothing is left to compare, so no value is accepted.
  if (typeof kept !== "string" || kept === MASK) return false;
  return new RegExp(`^${kept.split(MASK).map(escapeRegExp).join(".+")}$`).test(given);
}

export async function savedInput(call: Call, operation: Operation): Promise<SavedInput> {
  const { command: path, input, redacted = [] } = operation.header;
  const { command } = await findCommand(call.tool, path);
  const manifest = describeCommand(call.tool.name, path, command);
  const properties = manifest.input.properties ?? {};
  // A secret that is required and absent is asked for later, once.
  const lenient = { ...manifest, input: { ...manifest.input, required: [] } };
  const gathered = await gatherInput(call, lenient, input, { onlySecrets: true });
  const secrets = Object.keys(properties).filter((name) => properties[name]?.["x-secret"]);
  const values = stringsIn(secrets.map((name) => gathered.values[name])).filter(Boolean);
  const codec = new PageCodec(saltOf(operation.header), { values, redact: call.secrets.redact });
  const plainInput = mapStrings(input, codec.untagSecrets) as Record<string, Json>;

  const missing: string[] = [];
  for (const name of redacted) {
    const given = call.host.env[properties[name]?.["x-env"] ?? ""];
    if (given && fillsIn(given, plainInput[name])) plainInput[name] = given;
    else if (command.options?.properties.includes(name)) throw secretNotKept(operation, name);
    else missing.push(name);
  }
  return { plainInput, missing };
}
