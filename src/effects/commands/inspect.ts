import * as v from "valibot";
import type { Command } from "../../authoring/declaration/model.ts";
import { type DeclareList, type DeclareQuery, list, query } from "../../authoring/declaration/query.ts";
import { findCommand } from "../../authoring/declaration/tree.ts";
import { described } from "../../foundations/codec/described.ts";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { fill } from "../../foundations/contract/failure.ts";
import { labelOf } from "../mutations/binding.ts";
import type { AnyMutation } from "../mutations/declaration.ts";
import { withState } from "../mutations/state.ts";
import { STATE_ERRORS } from "../operations/error-codes.ts";
import type { Ledger } from "../operations/ledger.ts";
import { PageCodec, readJournal } from "../operations/pages.ts";
import {
  count,
  everyOperation,
  type HasRun,
  isHousekeeping,
  LOOKUP_ERRORS,
  lookUp,
  operationId,
  status,
  summarise,
  summaryEntries,
  withRun,
} from "./common.ts";

export const listOperations: Command = withRun(
  (list as DeclareList<HasRun>)({
    summary: "List past and running operations, newest first",
    input: v.object({ status: v.optional(described(status, "Only those in this state")) }),
    item: v.object(summaryEntries),
    trusted: ["command", "startedAt", "updatedAt"],
    errors: STATE_ERRORS,
    examples: [{ args: [] }],
    key: (item) => `${(item as { serial?: number }).serial}`,
    run: (input, ctx) =>
      withState(ctx.run, async ({ store }) => {
        for await (const operation of everyOperation(store, Number.parseInt(ctx.after ?? "", 10) || undefined)) {
          if (isHousekeeping(operation)) continue;
          const item = { ...(await summarise(store, operation)), serial: operation.serial };
          if (!input.status || item.status === input.status) await ctx.emit(item);
        }
      }),
  }),
);

const shownStep = v.object({
  number: count,
  status: v.picklist(["pending", "in-flight", "done", "failed"]),
  step: v.string(),
  error: v.optional(v.string()),
});

function showSteps(ledger: Ledger, declaration: Pick<AnyMutation, "label">): v.InferInput<typeof shownStep>[] {
  return ledger.steps.map((step, index) => {
    const record = ledger.records[index];
    const failure = record?.failure;
    return {
      number: index + 1,
      status: ledger.inFlight.has(index) ? "in-flight" : record?.done ? "done" : record ? "failed" : "pending",
      step: labelOf(declaration, step),
      error: failure && `${failure.code}: ${fill(failure.template, failure.options.values)}`,
    };
  });
}

export const showOperation: Command = withRun(
  (query as DeclareQuery<HasRun>)({
    summary: "Show an operation and its steps",
    input: v.object({ id: operationId }),
    positional: ["id"],
    output: v.object({
      ...summaryEntries,
      input: v.record(v.string(), v.unknown()),
      planDigest: v.string(),
      steps: v.array(shownStep),
      undoSteps: v.optional(v.array(shownStep)),
    }),
    trusted: ["command", "startedAt", "updatedAt", "planDigest"],
    errors: LOOKUP_ERRORS,
    run: ({ id }, { run }) =>
      withState(run, async ({ store }) => {
        const operation = await lookUp(store, id);
        const { command, input, identity } = operation.header;
        const codec = new PageCodec(identity);
        const [forward, undo] = await readJournal(store, operation, codec);
        // The history outlives the commands that made it.
        const found = await findCommand(run.call.tool, command).catch(() => undefined);
        const declaration = (found?.command.declaration ?? {}) as AnyMutation;
        return {
          ...(await summarise(store, operation)),
          input: mapStrings(input, codec.untagSecrets),
          planDigest: forward.head.digest,
          steps: showSteps(forward, declaration),
          undoSteps: undo && showSteps(undo, declaration),
        };
      }),
  }),
);
