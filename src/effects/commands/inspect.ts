import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Command } from "../../authoring/declaration/model.ts";
import { type DeclareList, type DeclareQuery, list, query } from "../../authoring/declaration/query.ts";
import { findCommand } from "../../authoring/declaration/tree.ts";
import { described } from "../../foundations/codec/described.ts";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { fill } from "../../foundations/contract/failure.ts";
import { labelOf } from "../mutations/data.ts";
import type { AnyMutation } from "../mutations/declaration.ts";
import { withoutOldSecrets } from "../mutations/old-secrets.ts";
import { withState } from "../mutations/state.ts";
import { STATE_ERRORS } from "../operations/error-codes.ts";
import type { Ledger } from "../operations/ledger.ts";
import { PageCodec, readJournal } from "../operations/pages.ts";
import { vaultOf } from "../stores/open.ts";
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

/** A vault may be absent, another user's, or in the middle of a change. */
function sizeOf(path: string): number {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats?.size ?? 0;
    return readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
  } catch {
    return 0;
  }
}

export const listOperations: Command = withRun(
  (list as DeclareList<HasRun>)({
    summary: "List past and running operations, newest first",
    input: v.object({ status: v.optional(described(status, "Only those in this state")) }),
    item: v.object({
      ...summaryEntries,
      vaultBytes: described(count, "The size of what is kept for undo on this machine"),
    }),
    trusted: ["command", "startedAt", "updatedAt"],
    errors: STATE_ERRORS,
    examples: [{ args: [] }],
    key: (item) => `${(item as { serial?: number }).serial}`,
    run: (input, ctx) =>
      withState(ctx.run, async ({ store, folder }) => {
        for await (const operation of everyOperation(store, Number.parseInt(ctx.after ?? "", 10) || undefined)) {
          if (isHousekeeping(operation)) continue;
          const item = { ...(await summarise(store, operation)), serial: operation.serial };
          if (input.status && item.status !== input.status) continue;
          await ctx.emit({ ...item, vaultBytes: sizeOf(vaultOf(folder, operation.header.uid)) });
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
        const { command, input } = operation.header;
        const codec = new PageCodec("");
        const [forward, undo] = await readJournal(withoutOldSecrets(store, run.call.tool), operation, codec);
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
