import { demand } from "../../authoring/declaration/declaration-checks.ts";
import type { Run } from "../../authoring/declaration/model.ts";
import type { Context } from "../../authoring/run/context.ts";
import { realPath } from "../operations/identity.ts";
import type { Notice } from "../operations/ledger.ts";
import { assertSameInput, begin, findInterrupted, isOver, loadPhases, replay, resume } from "../operations/perform.ts";
import type { Draft } from "../operations/plan.ts";
import type { Plan } from "../operations/steps.ts";
import { Binding } from "./binding.ts";
import { identify } from "./identify.ts";
import { inFolderOf, withState } from "./state.ts";

async function draftPlan(binding: Binding, input: unknown): Promise<Draft> {
  const { declaration } = binding;
  const notices: Notice[] = [];
  const ctx = binding.planContext(notices);
  const planned = declaration.step ? [[await declaration.step(input, ctx)]] : await declaration.plan?.(input, ctx);
  const plan = (Array.isArray(planned) ? { steps: planned } : planned) as Plan<unknown, unknown> | undefined;
  demand(plan && Array.isArray(plan.steps), "`plan` must return an array of steps, or an object with `steps`.");
  const destructive = plan.destructive ?? declaration.effect === "destructive";
  demand(!destructive || declaration.effect === "destructive", 'A destructive plan needs `effect: "destructive"`.');
  return { steps: plan.steps, facts: plan.facts, destructive, notices };
}

function resourcesOf(binding: Binding, input: unknown): string[] {
  const resources = [binding.declaration.lock?.(input, binding.planContext([])) ?? []].flat();
  return [...new Set(resources.map((resource) => (typeof resource === "string" ? resource : realPath(resource.path))))];
}

export function runMutation(input: unknown, ctx: Context, run: Run): Promise<unknown> {
  const { command, manifest, plainInput } = run.call;
  const { path } = manifest;
  const key = run.call.options.operationId;
  run.sink.announce({ operationId: key });

  return withState(run, async (state) => {
    const { store } = state;
    const binding = new Binding(run, state, command, input, ctx);
    const attempt = binding.attempt();
    const { identity, folder } = await identify(
      { path, command, plainInput, input },
      binding,
      state.folder,
      attempt.signal,
    );
    const operation =
      key === undefined
        ? binding.declaration.autoResume && (await findInterrupted(store, identity))
        : await store.find(key);
    if (!operation) {
      const header = { command: path, input: plainInput, identity, folder, resources: resourcesOf(binding, input) };
      return begin(attempt, header, () => draftPlan(binding, input));
    }

    run.sink.announce({ operationId: operation.id });
    assertSameInput(operation, identity);
    if (isOver(operation, false)) {
      const { forward } = await loadPhases(attempt, operation);
      return replay(attempt, forward, forward.ledger.result);
    }
    if (key === undefined) {
      const message =
        "Operation {id} had the same input and was interrupted, so this run finishes it. Run again for anything new.";
      ctx.warn("OPERATION_RESUMED", ctx.t(message, { id: operation.id }));
    }
    return inFolderOf(run, operation, () => resume(attempt, operation, false));
  });
}
