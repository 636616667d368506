// Keeps a caller's values out of a process's arguments, which a launcher such as ssh joins and hands to a shell.
import type { Target } from "./command.ts";
import { refusal } from "./errors.ts";
import { HARMLESS } from "./harmless.ts";
import type { CallOptions } from "./types.ts";
import { throughOneWorker } from "./worker.ts";

/** Gives a target that can carry these options safely. Values that a shell could act on go through a worker's stdin. */
export function routed(target: Target, options: CallOptions): Target {
  if (target.launch) return target;
  const { operationId, expectPlan, cursor, fields, limit } = options;
  const values = {
    operationId,
    expectPlan,
    fields,
    limit,
    cursor: target.cursors.has(cursor ?? "") ? undefined : cursor,
  };
  const [name] = Object.entries(values).find(([, value]) => !HARMLESS.test(`${value ?? ""}`)) ?? [];
  if (name === undefined) return target;
  if (target.manifest.worker) return { ...target, argv: [target.manifest.name], launch: throughOneWorker(target.argv) };
  throw refusal("INVALID_ARGUMENTS", "{name} holds characters that are not safe in this tool's command line.", {
    values: { name },
    hint:
      name === "cursor" ? "Give the nextCursor of an earlier page." : "Use letters, digits and _ . , : + / - alone.",
  });
}
