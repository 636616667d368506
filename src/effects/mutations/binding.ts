// Joins an author's declaration and context to the engine, which knows neither.

import type { Command, Run } from "../../authoring/declaration/model.ts";
import { AROUND_EXEC, type Context, type WrapsExec } from "../../authoring/run/context.ts";
import { stringsIn } from "../../foundations/codec/plain-data.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { removeTree } from "../../foundations/disk/trees.ts";
import type { Ledger, Notice } from "../operations/ledger.ts";
import type { Handlers, Itemised, OperationRun, Turn, Watch } from "../operations/operation-run.ts";
import { STEP_VARIABLE } from "../operations/programs.ts";
import { vaultOf } from "../stores/open.ts";
import { type AnyReport, dataOf, fieldsOf, labelOf } from "./data.ts";
import type { AnyMutation, PlanContext, StepContext } from "./declaration.ts";
import { confirmWithGaps } from "./gaps.ts";
import { lostSecret, outcomesBefore, secretGone } from "./outcomes.ts";
import { outputSecretsOf, type SecretFields } from "./output-secrets.ts";
import { explainInState, type RunState } from "./state.ts";

const TURN = Symbol("turn");
/** One getter for all contexts: a new one for each step would give each its own hidden class. */
const OUTCOMES: PropertyDescriptor = {
  enumerable: true,
  get(this: { [TURN]: Turn }) {
    return outcomesBefore(this[TURN].ledger, this[TURN].index);
  },
};

/** One command, with its validated input and its middleware's context, in one run. */
export class Binding {
  readonly declaration: AnyMutation;
  /** The input and the options of its scope, by property. */
  readonly values: Record<string, unknown>;
  /** Where a middleware said that the operation acts. */
  readonly target: string | undefined;
  readonly #outputSecrets: SecretFields | undefined;
  readonly #run: Run;
  readonly #state: RunState;
  readonly #ctx: Context;
  readonly #shared: object;
  /** One accessor for all contexts: a new one for each step would give each its own hidden class. */
  readonly #signal: PropertyDescriptor;
  readonly #secrets: Record<string, unknown>;
  readonly #secretsInsideInput: string[];
  /** How far progress got while planning. The steps count on from there, because progress must never go back. */
  #planned = 0;
  #replayed = false;
  #stepCompleted: number | undefined;
  #vault: string | undefined;
  #applying: { key: string; watch: Watch } | undefined;

  constructor(
    run: Run,
    state: RunState,
    command: Command,
    input: unknown,
    ctx: Context & { options?: unknown; operationTarget?: string },
  ) {
    this.declaration = command.declaration as AnyMutation;
    this.values = { ...fieldsOf(input), ...fieldsOf(ctx.options) };
    this.target = ctx.operationTarget;
    this.#outputSecrets = outputSecretsOf(command);
    this.#run = run;
    this.#state = state;
    this.#ctx = ctx;
    (ctx as WrapsExec)[AROUND_EXEC] = (exec, argv, options) => {
      if (!this.#applying) return exec(argv, options);
      const { key, watch } = this.#applying;
      return watch(() => exec(argv, { ...options, env: { [STEP_VARIABLE]: key, ...options.env } }));
    };
    // Reading `signal` starts the watchdog, so this passes it on without reading it.
    this.#signal = { get: () => ctx.signal, enumerable: true };
    const shared = Object.keys(ctx).filter((key) => !["signal", "start", "emit"].includes(key));
    this.#shared = {
      stateFolders: state.folders,
      expectPlan: run.call.options.expectPlan,
      ...Object.fromEntries(shared.map((key) => [key, ctx[key as keyof Context]])),
    };
    const secrets = Object.entries(command.shape.input.properties ?? {}).filter(([, schema]) => schema["x-secret"]);
    this.#secrets = Object.fromEntries(secrets.map(([name]) => [name, this.values[name]]));
    // A saved input has the mask where its secrets were.
    this.#secretsInsideInput = (this.declaration.secretsIn?.(input) ?? []).filter((one) => one && one !== MASK);
    run.call.secrets.add(this.#secretsInsideInput);
  }

  /** The command's own data. */
  readonly data = (report: AnyReport): object => dataOf(this.declaration, report);

  planContext(notices: Notice[]): PlanContext<string> {
    return this.#context(notices, (completed, total) => {
      if (completed > this.#planned) this.#planned = completed;
      this.#ctx.progress(completed, total);
    });
  }

  operationRun(result: (report: AnyReport, itemised?: Itemised) => object = this.data): OperationRun {
    const run = this.#run;
    const ctx = this.#ctx;
    return {
      toolName: run.call.tool.name,
      store: this.#state.store,
      boundary: this.#state.boundary,
      handlers: this.#handlers(),
      secrets: {
        values: stringsIn(this.#secrets).filter(Boolean),
        insideInput: this.#secretsInsideInput,
        redact: run.call.secrets.redact,
        outputs: this.#outputSecrets,
      },
      signal: run.lifetime.signal,
      options: run.call.options,
      announce: (meta) => {
        this.#replayed ||= meta.replayed === true;
        run.sink.announce(meta);
      },
      result,
      replayData: result === this.data ? undefined : this.data,
      confirm: (data) => confirmWithGaps(data, run),
      start: () => run.sink.start(),
      advance: (ledger, data) => this.#advance(ledger, data ?? (() => result(ledger.report()))),
      retract() {
        run.sink.applied(undefined);
        run.sink.count(0);
      },
      dropVault: (uid) => removeTree(vaultOf(this.#state.folder, uid)),
      warn: ({ code, message, fields, failed }) => (failed ? ctx.fail : ctx.warn)(code, message, fields),
      warnOf(failure) {
        const { code, template, options } = failure;
        run.sink.warn({ type: "warning", code, message: run.call.translate(template, options.values) }, failure);
      },
    };
  }

  #advance(ledger: Ledger, data: () => unknown): void {
    const run = this.#run;
    const { doneCount, steps } = ledger;
    // From here on, a signal must be answered with what was done.
    run.call.host.overseer?.watch();
    run.sink.count((doneCount > 0 && this.#stepCompleted) || doneCount);
    if (doneCount > 0) run.sink.applied(() => ({ ...(data() as object), dryRun: run.call.options.dryRun === true }));
    if (steps.length > 1 && !this.#replayed) run.sink.progress(this.#planned + doneCount, this.#planned + steps.length);
  }

  #handlers(): Handlers {
    const { declaration } = this;
    const whole = (step: unknown): unknown => {
      if (this.#outputSecrets?.mayBeInSteps && lostSecret(step)) throw secretGone();
      return step;
    };
    const checkIsWhole = (step: unknown): "pending" => {
      whole(step);
      return "pending";
    };
    return {
      apply: async (step, turn, watch) => {
        this.#applying = { key: turn.key, watch };
        try {
          return await declaration.apply(whole(step), this.#stepContext(turn));
        } finally {
          this.#applying = undefined;
        }
      },
      check: declaration.check && ((step, turn) => declaration.check?.(whole(step), this.#stepContext(turn)) as never),
      checkIsWhole: this.#outputSecrets?.mayBeInSteps ? checkIsWhole : undefined,
      abandon: (step, turn) => declaration.abandon?.(step, this.#stepContext(turn)),
      checkAbandon: (step, turn) => declaration.checkAbandon?.(step, this.#stepContext(turn)),
      touches: declaration.touches && ((step) => declaration.touches?.(step) ?? {}),
      stash: async (steps, uid) => {
        const vault = vaultOf(this.#state.folder, uid);
        const holdsSecret = (text: string): boolean => this.#run.call.secrets.redact(text) !== text;
        try {
          for (const step of declaration.stash ? steps : []) await declaration.stash?.(step, { vault, holdsSecret });
        } catch (error) {
          throw explainInState(error, this.#run, this.#state);
        }
      },
      reverser: (notices) => {
        const ctx = this.planContext(notices);
        return (step, outcome) => declaration.undo?.(step, outcome, ctx);
      },
      undoDestroys: declaration.undoEffect === "destructive",
      rollback: declaration.rollback === true,
      repeatable: declaration.repeatable === true,
      atMostOnce: (step) =>
        typeof declaration.atMostOnce === "function" ? declaration.atMostOnce(step) : declaration.atMostOnce === true,
      independent: declaration.independent === true,
      label: (step) => labelOf(declaration, step),
      itemise: declaration.itemise && ((step, turn) => declaration.itemise?.(step, this.#stepContext(turn))),
      itemiseAbandon: (step, turn) => declaration.itemiseAbandon?.(step, this.#stepContext(turn)),
    };
  }

  #stepContext(turn: Turn): StepContext<string> {
    const { uid, key, attempted, skipConflicts, ledger, notices } = turn;
    const progress = (completed: number, total?: number): void => {
      if (ledger.steps.length > 1) return;
      this.#stepCompleted = Math.floor(completed);
      this.#ctx.progress(this.#planned + completed, total && this.#planned + total);
    };
    this.#vault ??= vaultOf(this.#state.folder, uid);
    const secrets = this.#secrets as StepContext["secrets"];
    const { boundary } = this.#state;
    const own = { key, attempted, skipConflicts, secrets, vault: this.#vault, boundary, [TURN]: turn };
    const context = Object.assign(this.#context(notices, progress), own);
    // A middleware may have added an `outcomes` of its own.
    if (!("outcomes" in context)) Object.defineProperty(context, "outcomes", OUTCOMES);
    return context as typeof context & Pick<StepContext, "outcomes">;
  }

  #context(notices: Notice[], progress: Context["progress"]): PlanContext<string> {
    const ctx = this.#ctx;
    const noting =
      (failed: boolean) =>
      (code: string, message: string, fields?: Record<string, Json>): void => {
        (failed ? ctx.fail : ctx.warn)(code, message, fields);
        notices.push({ code, message, fields, failed });
      };
    const context = Object.assign({}, this.#shared, { progress, warn: noting(false), fail: noting(true) });
    return Object.defineProperty(context, "signal", this.#signal) as PlanContext<string>;
  }
}
