import * as v from "valibot";
import type { Command, Run } from "../../authoring/declaration/model.ts";
import { described } from "../../foundations/codec/described.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { STATE_ERRORS } from "../operations/error-codes.ts";
import type { Operation, Store } from "../operations/store.ts";

export const LOOKUP_ERRORS = {
  OPERATION_NOT_FOUND: { exit: 3, retryable: false, summary: "No operation has that key" },
  ...STATE_ERRORS,
} as const;

export const operationId: v.GenericSchema<string> = described(v.string(), "The operation's key, such as op-1");
export const count: v.GenericSchema<number> = v.pipe(v.number(), v.integer());

const STATUSES = [
  "running",
  "interrupted",
  "retryable",
  "failed",
  "completed",
  "undoing",
  "partly-undone",
  "undone",
] as const;
export const status: v.GenericSchema<Status> = v.picklist(STATUSES);
export type Status = (typeof STATUSES)[number];

export interface Summary {
  id: string;
  command: string;
  status: Status;
  startedAt: string;
  updatedAt: string;
}

export const summaryEntries: { [Field in keyof Summary]: v.GenericSchema<Summary[Field]> } = {
  id: v.string(),
  command: v.string(),
  status,
  startedAt: v.string(),
  updatedAt: v.string(),
};

export async function summarise(store: Store, { id, state, holder, header, ...times }: Operation): Promise<Summary> {
  const dead = (state === "running" || state === "undoing") && !(await store.isAlive(holder));
  return {
    id,
    command: header.command.join(" "),
    status: dead ? (state === "running" ? "interrupted" : "partly-undone") : state,
    startedAt: new Date(times.startedAt).toISOString(),
    updatedAt: new Date(times.updatedAt).toISOString(),
  };
}

export async function lookUp(store: Store, id: string): Promise<Operation> {
  const operation = await store.find(id);
  if (operation) return operation;
  throw new Failure("OPERATION_NOT_FOUND", LOOKUP_ERRORS.OPERATION_NOT_FOUND, "There is no operation {id}.", {
    values: { id },
    hint: 'See "operations list".',
  });
}

/** Newest first. */
export async function* everyOperation(
  store: Store,
  before: number = Number.MAX_SAFE_INTEGER,
): AsyncGenerator<Operation> {
  // A first page of the list needs few, and a walk through all of them is quicker in large parts.
  for (let size = 128, next = before; ; size = Math.min(size * 4, 4096)) {
    const part = await store.list(next, size);
    yield* part;
    if (part.length < size) return;
    next = (part.at(-1) as Operation).serial;
  }
}

/** A prune is journalled so that its key works, but it is housekeeping and not part of the history. */
export const isHousekeeping = ({ header }: Operation): boolean => header.command[0] === "operations";

/** Gives a command's handlers the run, as `ctx.run`. */
export function withRun(command: Command): Command {
  const { behaviour } = command;
  return {
    ...command,
    behaviour: { ...behaviour, run: (input, ctx, run) => behaviour.run(input, Object.assign(ctx, { run }), run) },
  };
}

export interface HasRun {
  run: Run;
}
