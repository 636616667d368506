import { demand } from "../../authoring/declaration/declaration-checks.ts";
import type { Run } from "../../authoring/declaration/model.ts";
import type { Context } from "../../authoring/run/context.ts";
import { toFailure } from "../../authoring/run/failures.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { isFullDisk } from "../../foundations/disk/full.ts";
import { retryableIfFull } from "../operations/full-disk.ts";
import { assertSameRequest } from "../operations/header.ts";
import { realPath } from "../operations/identity.ts";
import { courseFor, findInterrupted } from "../operations/known-key.ts";
import type { Notice } from "../operations/ledger.ts";
import { begin, type Proposal, resume } from "../operations/perform.ts";
import type { Draft } from "../operations/plan.ts";
import type { Plan } from "../operations/steps.ts";
import { Binding } from "./binding.ts";
import type { AnyMutation } from "./declaration.ts";
import { allowGaps } from "./gaps.ts";
import { identify } from "./identify.ts";
import { clearOldSecrets, withoutOldSecrets } from "./old-secrets.ts";
import { inFolderOf, type RunState, withState } from "./state.ts";

async function draftPlan(binding: Binding, input: unknown): Promise<Draft> {
  const { declaration } = binding;
  const notices: Notice[] = [];
  const ctx = binding.planContext(notices);
  const planned = declaration.step ? [[await declaration.step(input, ctx)]] : await declaration.plan?.(input, ctx);
  const plan = (Array.isArray(planned) ? { steps: planned } : planned) as Plan<unknown, unknown> | undefined;
  demand(plan && Array.isArray(plan.steps), "`plan` must return an array of steps, or an object with `steps`.");
  const destructive = plan.destructive ?? declaration.effect === "destructive";
  demand(!destructive || declaration.effect === "destructive", 'A destructive plan needs `effect: "destructive"`.');
  return { ...plan, destructive, notices };
}

function resourcesOf(binding: Binding, input: unknown): string[] {
  const resources = [binding.declaration.lock?.(input, binding.planContext([])) ?? []].flat();
  return [...new Set(resources.map((resource) => (typeof resource === "string" ? resource : realPath(resource.path))))];
}

async function perform(input: unknown, ctx: Context, run: Run, state: RunState): Promise<unknown> {
  const { command, manifest, plainInput, besideSecrets, options } = run.call;
  const { path } = manifest;
  const key = options.operationId;
  const binding = new Binding(run, state, command, input, ctx);
  const engine = binding.operationRun();
  const { request, folder } = await identify(
    { path, command, plainInput, besideSecrets, input },
    binding,
    state.folder,
    engine.signal,
  );
  const propose = (): Proposal => {
    const [resources, { target }, { owner }] = [resourcesOf(binding, input), binding, state];
    const header = { command: path, input: plainInput, besideSecrets, folder, target, resources, owner };
    return { header, request, plan: () => draftPlan(binding, input) };
  };

  const operation =
    key === undefined
      ? binding.declaration.autoResume && (await findInterrupted(engine, request))
      : await state.store.find(key);
  if (!operation) return begin(engine, propose());

  run.sink.announce({ operationId: operation.id });
  assertSameRequest(operation, request);
  const course = await courseFor(engine, operation);
  if (course.next === "answer") return course.data;
  if (course.next === "begin") return begin(engine, propose(), operation);
  if (key === undefined) {
    const message =
      "Operation {id} had the same input and was interrupted, so this run finishes it. Run again for anything new.";
    ctx.warn("OPERATION_RESUMED", ctx.t(message, { id: operation.id }));
  }
  return inFolderOf(run, operation, () => resume(engine, operation, "key"));
}

/** Runs a command that may change the state. */
export async function changingState<Result>(run: Run, work: (state: RunState) => Promise<Result>): Promise<Result> {
  const { tool, options, secrets } = run.call;
  try {
    return await withState(run, async (state) => {
      if (options.dryRun) return work({ ...state, store: withoutOldSecrets(state.store, tool) });
      await clearOldSecrets(state.store, tool);
      return work(state);
    });
  } catch (error) {
    throw isFullDisk(error) ? retryableIfFull(toFailure(error, secrets.redact)) : error;
  }
}

export async function runMutation(input: unknown, ctx: Context, run: Run): Promise<unknown> {
  run.sink.announce({ operationId: run.call.options.operationId });
  const { counts } = run.call.command.declaration as AnyMutation;
  const answerWith = (data: unknown): unknown => {
    const stated = counts?.(data);
    if (stated) run.sink.count(stated.completed, stated.failed);
    return allowGaps(data, run);
  };
  try {
    return answerWith(await changingState(run, (state) => perform(input, ctx, run, state)));
  } catch (error) {
    if (error instanceof Failure && error.options.data !== undefined)
      error.options.data = answerWith({ dryRun: run.call.options.dryRun === true, ...error.options.data });
    throw error;
  }
}
