// The commands that act on a saved operation. Its key is theirs, so repeating one of them does no harm.
import * as v from "valibot";
import { defineCommand } from "../../authoring/declaration/command.ts";
import type { Command, Run } from "../../authoring/declaration/model.ts";
import { withinCommand } from "../../authoring/tool/execute.ts";
import { described } from "../../foundations/codec/described.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { type AnyReport, Binding, labelOf } from "../mutations/binding.ts";
import { type Call, identify } from "../mutations/identify.ts";
import { inFolderOf, withState } from "../mutations/state.ts";
import type { Attempt } from "../operations/attempt.ts";
import { STEP_ERRORS } from "../operations/error-codes.ts";
import type { Notice } from "../operations/ledger.ts";
import { assertSameInput, isOver, loadPhases, replay, resume } from "../operations/perform.ts";
import { NOT_IN_DOUBT, settle } from "../operations/settle.ts";
import type { Operation } from "../operations/store.ts";
import { undo } from "../operations/undo.ts";
import { count, LOOKUP_ERRORS, lookUp, operationId } from "./common.ts";
import { savedInput, secretNotKept } from "./saved-input.ts";

const output = v.object({
  dryRun: v.boolean(),
  id: v.string(),
  done: count,
  failed: count,
  steps: described(v.array(v.string()), "The steps that are done, or in a dry run would be"),
});
const errors = { ...LOOKUP_ERRORS, ...STEP_ERRORS };
const NOT_UNDOABLE = { exit: 3, retryable: false, summary: "The command has no undo" } as const;

interface Saved {
  operation: Operation;
  attempt: Attempt;
  binding: Binding;
  call: Call;
  missing: string[];
  stateFolder: string;
}

/** Runs `work` as the operation's own command would run: in its folder, with its input, inside its middleware. */
function onSaved(run: Run, id: string, work: (saved: Saved) => Promise<unknown>): Promise<unknown> {
  return withState(run, async (state) => {
    const operation = await lookUp(state.store, id);
    run.sink.announce({ operationId: id });
    const path = operation.header.command;
    const { plainInput, missing } = await savedInput(run.call, operation);
    return inFolderOf(run, operation, () =>
      withinCommand(run, path, plainInput, (command, input, ctx) => {
        const binding = new Binding(
          run,
          state,
          command,
          input,
          Object.assign(ctx, path[0] === "operations" && { run }),
        );
        const attempt = binding.attempt(({ dryRun, done, failed }: AnyReport) => {
          const steps = done.map(({ step }) => labelOf(binding.declaration, step));
          return { dryRun, id, done: done.length, failed: failed.length, steps };
        });
        const call = { path, command, plainInput, input };
        return work({ operation, attempt, binding, call, missing, stateFolder: state.folder });
      }),
    );
  });
}

export const resumeOperation: Command = defineCommand(
  {
    summary: "Finish an interrupted operation, and try its failed steps again",
    input: v.object({ id: operationId }),
    positional: ["id"],
    output,
    errors,
  },
  {
    effect: "destructive",
    holdsStart: true,
    run: (input, _ctx, run) =>
      onSaved(
        run,
        (input as { id: string }).id,
        async ({ operation, attempt, binding, call, missing, stateFolder }) => {
          if (operation.state === "undoing") return resume(attempt, operation, true);
          if (isOver(operation, true))
            return replay(attempt, (await loadPhases(attempt, operation)).forward, undefined);
          if (missing[0] !== undefined) throw secretNotKept(operation, missing[0]);
          assertSameInput(operation, (await identify(call, binding, stateFolder, attempt.signal)).identity);
          return resume(attempt, operation, true);
        },
      ),
  },
);

const undoInput = v.object({
  id: operationId,
  skipConflicts: v.optional(described(v.boolean(), "Leave what has changed since, and undo the rest"), false),
});

export const undoOperation: Command = defineCommand(
  {
    summary: "Reverse an operation, unless that would destroy later changes",
    input: undoInput,
    positional: ["id"],
    output,
    errors: { NOT_UNDOABLE, ...errors },
  },
  {
    effect: "destructive",
    holdsStart: true,
    run(input, _ctx, run) {
      const { id, skipConflicts } = input as v.InferOutput<typeof undoInput>;
      return onSaved(run, id, ({ operation, attempt, binding }) => {
        const { declaration } = binding;
        if (!declaration.undo) {
          throw new Failure("NOT_UNDOABLE", NOT_UNDOABLE, "The command of operation {id} has no undo.", {
            values: { id },
          });
        }
        const notices: Notice[] = [];
        const ctx = binding.planContext(notices);
        const reverse = (step: unknown, outcome: unknown): unknown => declaration.undo?.(step, outcome, ctx);
        const destructive = declaration.undoEffect === "destructive";
        return undo(attempt, operation, { reverse, notices, destructive, skipConflicts });
      });
    },
  },
);

const settleInput = v.object({
  id: operationId,
  step: described(count, "The number of the step in doubt"),
  as: described(v.picklist(["done", "pending"]), "Whether it happened"),
  outcome: v.optional(described(v.string(), "As JSON, what the step would have returned")),
});

function parseOutcome(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (cause) {
    throw failure("INVALID_ARGUMENTS", "--outcome is not JSON.", { cause });
  }
}

export const settleOperation: Command = defineCommand(
  {
    summary: "Say whether a step that is in doubt happened",
    input: settleInput,
    positional: ["id", "step", "as"],
    output: v.object({ dryRun: v.boolean(), id: v.string(), step: v.string(), as: settleInput.entries.as }),
    errors: { NOT_IN_DOUBT, ...errors },
  },
  {
    effect: "write",
    holdsStart: true,
    run(input, _ctx, run) {
      const { id, step, as, outcome } = input as v.InferOutput<typeof settleInput>;
      const verdict = { index: step - 1, done: as === "done", outcome: parseOutcome(outcome) };
      return onSaved(run, id, async ({ operation, attempt }) => {
        const settled = await settle(attempt, operation, verdict);
        return { dryRun: run.call.options.dryRun === true, id, step: attempt.handlers.label(settled), as };
      });
    },
  },
);
