// Joins an author's declaration and context to the engine, which knows neither.

import type { Command, Run } from "../../authoring/declaration/model.ts";
import type { Context } from "../../authoring/run/context.ts";
import { stringsIn } from "../../foundations/codec/plain-data.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import type { Attempt, Handlers, Turn, Watch } from "../operations/attempt.ts";
import type { Ledger, Notice } from "../operations/ledger.ts";
import { STEP_VARIABLE } from "../operations/programs.ts";
import type { Report } from "../operations/steps.ts";
import { vaultOf } from "../stores/open.ts";
import type { AnyMutation, PlanContext, StepContext } from "./declaration.ts";
import type { RunState } from "./state.ts";

export type AnyReport = Report<unknown, unknown, unknown>;

const LABEL_LENGTH = 200;

export function labelOf({ label }: Pick<AnyMutation, "label">, step: unknown): string {
  const text = label?.(step) ?? `${JSON.stringify(step)}`;
  return text.length > LABEL_LENGTH ? `${text.slice(0, LABEL_LENGTH)}…` : text;
}

const fieldsOf = (value: unknown): object => (typeof value === "object" && value) || {};

/** One command, with its validated input and its middleware's context, in one run. */
export class Binding {
  readonly declaration: AnyMutation;
  /** The input and the options of its scope, by property. */
  readonly values: Record<string, unknown>;
  readonly #run: Run;
  readonly #state: RunState;
  readonly #ctx: Context;
  readonly #shared: object;
  /** One accessor for all contexts: a new one for each step would give each its own hidden class. */
  readonly #signal: PropertyDescriptor;
  readonly #secrets: Record<string, unknown>;
  /** Progress never goes back, so that of the steps carries on from that of the planning. */
  #planned = 0;
  #replayed = false;
  #stepCompleted: number | undefined;
  #vault: string | undefined;
  #applying: { key: string; watch: Watch } | undefined;

  constructor(run: Run, state: RunState, command: Command, input: unknown, ctx: Context & { options?: unknown }) {
    this.declaration = command.declaration as AnyMutation;
    this.values = { ...fieldsOf(input), ...fieldsOf(ctx.options) };
    this.#run = run;
    this.#state = state;
    this.#ctx = ctx;
    // Replaced in place, because a middleware's helpers start a step's programs through the context that it was given.
    const { exec } = ctx;
    ctx.exec = (argv, options) => {
      if (!this.#applying) return exec(argv, options);
      const { key, watch } = this.#applying;
      return watch(() => exec(argv, { ...options, env: { [STEP_VARIABLE]: key, ...options?.env } }));
    };
    // Reading `signal` starts the watchdog, so it is left for a handler to do.
    this.#signal = { get: () => ctx.signal, enumerable: true };
    const shared = Object.keys(ctx).filter((key) => !["signal", "start", "emit"].includes(key));
    this.#shared = Object.fromEntries(shared.map((key) => [key, ctx[key as keyof Context]]));
    const secrets = Object.entries(command.shape.input.properties ?? {}).filter(([, schema]) => schema["x-secret"]);
    this.#secrets = Object.fromEntries(secrets.map(([name]) => [name, this.values[name]]));
  }

  /** The command's own data. */
  readonly data = (report: AnyReport): object => {
    const { result, step } = this.declaration;
    const parts = step ? [report.steps[0], report.done[0]?.outcome] : [report.facts];
    return Object.assign({}, ...(result ? [result(report)] : parts.map(fieldsOf)), { dryRun: report.dryRun });
  };

  planContext(notices: Notice[]): PlanContext<string> {
    return this.#context(notices, (completed, total) => {
      if (completed > this.#planned) this.#planned = completed;
      this.#ctx.progress(completed, total);
    });
  }

  attempt(result: (report: AnyReport) => object = this.data): Attempt {
    const run = this.#run;
    const ctx = this.#ctx;
    return {
      toolName: run.call.tool.name,
      store: this.#state.store,
      boundary: this.#state.boundary,
      handlers: this.#handlers(),
      secrets: { values: stringsIn(this.#secrets).filter(Boolean), redact: run.call.secrets.redact },
      signal: run.lifetime.signal,
      options: run.call.options,
      announce: (meta) => {
        this.#replayed ||= meta.replayed === true;
        run.sink.announce(meta);
      },
      result,
      replayData: result === this.data ? undefined : this.data,
      confirm: (data) => run.sink.confirm(data),
      start: () => run.sink.start(),
      advance: (ledger) => this.#advance(ledger, result),
      warn: ({ code, message, fields, failed }) => (failed ? ctx.fail : ctx.warn)(code, message, fields),
      warnOf({ code, template, options }) {
        run.sink.warn({ type: "warning", code, message: run.call.translate(template, options.values) }, true);
      },
    };
  }

  #advance(ledger: Ledger, result: (report: AnyReport) => object): void {
    const run = this.#run;
    const { doneCount, steps } = ledger;
    // From here on, a signal must be answered with what was done.
    run.call.host.overseer?.watch();
    run.sink.count((doneCount > 0 && this.#stepCompleted) || doneCount);
    if (doneCount > 0)
      run.sink.applied(() => ({ ...result(ledger.report()), dryRun: run.call.options.dryRun === true }));
    if (steps.length > 1 && !this.#replayed) run.sink.progress(this.#planned + doneCount, this.#planned + steps.length);
  }

  #handlers(): Handlers {
    const { declaration } = this;
    return {
      apply: async (step, turn, watch) => {
        this.#applying = { key: turn.key, watch };
        try {
          return await declaration.apply(step, this.#stepContext(turn));
        } finally {
          this.#applying = undefined;
        }
      },
      check: declaration.check && ((step, turn) => declaration.check?.(step, this.#stepContext(turn)) as never),
      abandon: (step, turn) => declaration.abandon?.(step, this.#stepContext(turn)),
      repeatable: declaration.repeatable === true,
      independent: declaration.independent === true,
      label: (step) => labelOf(declaration, step),
    };
  }

  #stepContext({ uid, key, attempted, alone, notices }: Turn): StepContext<string> {
    const progress = (completed: number, total?: number): void => {
      if (!alone) return;
      this.#stepCompleted = Math.floor(completed);
      this.#ctx.progress(this.#planned + completed, total && this.#planned + total);
    };
    this.#vault ??= vaultOf(this.#state.folder, uid);
    const secrets = this.#secrets as StepContext["secrets"];
    const { boundary } = this.#state;
    return Object.assign(this.#context(notices, progress), { key, attempted, secrets, vault: this.#vault, boundary });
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
