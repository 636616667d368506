// The commands that act on a saved operation. They use its operation id, so repeating one of them does no harm.
import { resolve } from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../authoring/declaration/command.ts";
import type { Command, Run } from "../../authoring/declaration/model.ts";
import type { BesideSecrets } from "../../authoring/declaration/secret-inputs.ts";
import { parseDocument } from "../../authoring/input/json.ts";
import { expandHome } from "../../authoring/input/paths.ts";
import { withinCommand } from "../../authoring/tool/execute.ts";
import { described } from "../../foundations/codec/described.ts";
import { digestJson } from "../../foundations/codec/digest.ts";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Secrets } from "../../foundations/secrets/secrets.ts";
import { Binding } from "../mutations/binding.ts";
import { type AnyReport, labelOf } from "../mutations/data.ts";
import { type CommandCall, identify } from "../mutations/identify.ts";
import { changingState } from "../mutations/run-mutation.ts";
import { inFolderOf } from "../mutations/state.ts";
import { replay } from "../operations/ending.ts";
import { STEP_ERRORS } from "../operations/error-codes.ts";
import { wasUndone } from "../operations/failures.ts";
import { assertSameRequest } from "../operations/header.ts";
import type { Itemised, OperationRun } from "../operations/operation-run.ts";
import { resume } from "../operations/perform.ts";
import { loadPhases } from "../operations/saved.ts";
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
const MOST_LISTED = 10_000;
const errors = { ...LOOKUP_ERRORS, ...STEP_ERRORS };
const NOT_UNDOABLE = { exit: 3, retryable: false, summary: "The command has no undo" } as const;

interface Saved {
  operation: Operation;
  engine: OperationRun;
  binding: Binding;
  call: CommandCall;
  missing: string[];
  stateFolder: string;
}

function assertSameTarget({ id, header }: Operation, target: string | undefined): void {
  if (header.target === undefined || header.target === target) return;
  throw failure("OPERATION_ID_REUSED", "Operation {id} acted on {target}, and this run would act elsewhere.", {
    values: { id, target: header.target },
  });
}

/** An input that holds a secret is not kept but given again, and its other parts may say where the operation acts. */
function assertSameBesideSecrets({ id, header }: Operation, given: BesideSecrets, redact: Secrets["redact"]): void {
  for (const [name, kept] of Object.entries(header.besideSecrets ?? {})) {
    if (digestJson(kept) === digestJson(mapStrings(given?.[name] ?? null, redact))) continue;
    throw failure("OPERATION_ID_REUSED", "The input {name} of operation {id} was {kept}, apart from its secrets.", {
      values: { id, name, kept: JSON.stringify(kept) },
      hint: "Give that input again, with the same values beside its secrets.",
    });
  }
}

/** `--config` is typed in the caller's folder, and read in the operation's. */
function withAbsoluteConfig(run: Run): Run {
  const { options, host } = run.call;
  if (options.config === undefined || options.config === "-") return run;
  const config = resolve(expandHome(options.config, "--config", host.env));
  return { ...run, call: { ...run.call, options: { ...options, config } } };
}

/** The first `most` lines about what is done, and how many there are in all. */
function listSteps(
  { done }: AnyReport,
  itemised: Itemised | undefined,
  most: number,
  { declaration }: Binding,
): { steps: string[]; total: number } {
  const steps = itemised?.takenBack.slice(0, most) ?? [];
  let total = itemised?.takenBack.length ?? 0;
  for (const [place, { step }] of done.entries()) {
    const changes = itemised?.changes.get(place);
    total += changes?.length ?? 1;
    if (steps.length >= most) continue;
    for (const line of changes?.slice(0, most - steps.length) ?? [labelOf(declaration, step)]) steps.push(line);
  }
  return { steps, total };
}

/** Runs `work` as the operation's own command would run: in its folder, with its input, inside its middleware. */
function onSaved(given: Run, id: string, work: (saved: Saved) => Promise<unknown>): Promise<unknown> {
  const run = withAbsoluteConfig(given);
  return changingState(run, async (state) => {
    const operation = await lookUp(state.store, id);
    run.sink.announce({ operationId: id });
    const path = operation.header.command;
    const { plainInput, missing } = await savedInput(run.call, operation);
    return inFolderOf(run, operation, () =>
      withinCommand(run, path, plainInput, (command, { input, besideSecrets }, ctx) => {
        const binding = new Binding(
          run,
          state,
          command,
          input,
          Object.assign(ctx, path[0] === "operations" && { run }),
        );
        assertSameTarget(operation, binding.target && run.call.secrets.redact(binding.target));
        assertSameBesideSecrets(operation, besideSecrets, run.call.secrets.redact);
        const engine = binding.operationRun((report, itemised) => {
          const { dryRun, done, failed } = report;
          // A reviewer is shown every step.
          const { steps, total } = listSteps(
            report,
            itemised,
            dryRun ? Number.POSITIVE_INFINITY : MOST_LISTED,
            binding,
          );
          if (steps.length < total)
            run.sink.announce({ truncated: [{ path: "data.steps", kept: steps.length, total }] });
          return { dryRun, id, done: done.length + (itemised?.takenBack.length ? 1 : 0), failed: failed.length, steps };
        });
        const call = { path, command, plainInput, besideSecrets, input };
        return work({ operation, engine, binding, call, missing, stateFolder: state.folder });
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
      onSaved(run, (input as { id: string }).id, async ({ operation, engine, binding, call, missing, stateFolder }) => {
        if (operation.state === "undone") throw wasUndone(operation.id);
        if (operation.state === "completed")
          return replay(engine, (await loadPhases(engine, operation)).forward, undefined);
        if (operation.state !== "undoing") {
          if (missing[0] !== undefined) throw secretNotKept(operation, missing[0]);
          assertSameRequest(operation, (await identify(call, binding, stateFolder, engine.signal)).request);
        }
        return resume(engine, operation, "person");
      }),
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
      return onSaved(run, id, ({ operation, engine, binding }) => {
        if (!binding.declaration.undo) {
          throw new Failure("NOT_UNDOABLE", NOT_UNDOABLE, "The command of operation {id} has no undo.", {
            values: { id },
          });
        }
        return undo(engine, operation, skipConflicts);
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
      const parsed = outcome === undefined ? undefined : parseDocument(outcome, "--outcome", LIMITS.inputDepth);
      const verdict = { index: step - 1, done: as === "done", outcome: parsed };
      return onSaved(run, id, async ({ operation, engine }) => {
        const settled = await settle(engine, operation, verdict);
        return { dryRun: run.call.options.dryRun === true, id, step: engine.handlers.label(settled), as };
      });
    },
  },
);
