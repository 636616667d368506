import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { BUILT_IN_ERRORS, ERROR_CODE_PATTERN } from "../../foundations/contract/exit-codes.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { toOutputFailure } from "../output/errors.ts";
import { writerFor } from "../output/result.ts";
import type { Command } from "./command.ts";
import type { Context } from "./context.ts";
import type { Schema } from "./declaration.ts";
import type { Run } from "./run.ts";

const ANY_FIELDS: JsonSchema = { type: "object", additionalProperties: {} };
const WARNING_LENGTH = 2000;

const SIGNAL = Symbol("signal");
type HasSignal = { [SIGNAL](): AbortSignal };
/** One getter for all contexts: one made for each would keep its whole run alive until a full garbage collection. */
const SIGNAL_PROPERTY = {
  enumerable: true,
  configurable: true,
  get(this: HasSignal): AbortSignal {
    return this[SIGNAL]();
  },
};

function checkedFields(
  run: Run,
  what: string,
  fields: unknown,
  json: JsonSchema,
  source?: Schema,
): Record<string, Json> {
  const out = new ByteSink(256);
  try {
    writerFor(run, json, source)(fields, out, run.maxOutput);
  } catch (thrown) {
    throw toOutputFailure(thrown, what, run.maxOutput);
  }
  return JSON.parse(out.view().toString());
}

export function createContext(run: Run, { shape, declaration }: Command): Context<string, unknown, unknown> {
  const { overseer } = run.host;

  // A handler that catches the throw from `emit` and reports it has not failed: the rest belongs to the next page.
  const pageIsFull = (): boolean => run.meta.nextCursor !== undefined && run.lifetime.stopReason !== undefined;

  function warn(code: string, message: string, fields?: Record<string, Json>): void {
    if (pageIsFull()) return;
    if (!ERROR_CODE_PATTERN.test(code)) throw new TypeError(`The warning code "${code}" must be in UPPER_SNAKE case.`);
    const declared = shape.warnings?.[code];
    const own =
      declared || fields
        ? checkedFields(run, `warning ${code}`, fields ?? {}, declared ?? ANY_FIELDS, declaration.warnings?.[code])
        : {};
    const text = run.redact(run.translate(String(message)));
    const head = {
      type: "warning",
      code,
      message: text.length > WARNING_LENGTH ? `${text.slice(0, WARNING_LENGTH)}…` : text,
    } as const;
    run.warn({ ...head, ...own, ...head });
  }

  const context: Omit<Context<string, unknown, unknown>, "signal"> & HasSignal = {
    [SIGNAL]() {
      overseer?.watch();
      return run.lifetime.signal;
    },
    env: run.host.env,
    start: (fields) =>
      run.start(shape.started && checkedFields(run, "started event", fields, shape.started, declaration.started)),
    emit: (run.result as NonNullable<Run["result"]>).emit,
    progress: (completed, total) => run.progress(completed, total),
    warn,
    fail(code, message, fields) {
      warn(code, message, fields);
      if (!pageIsFull()) run.failed++;
    },
    error(code, message, options) {
      const kind = Object.hasOwn(shape.errors, code) ? shape.errors[code] : BUILT_IN_ERRORS[code as "INTERNAL"];
      if (kind) return new Failure(code, kind, message, options);
      return failure("INTERNAL", "The command used the error code {code}, which it does not declare.", {
        values: { code },
      });
    },
    log: (message) => run.renderer.note(run.redact(String(message)), "log"),
    defer(cleanUp) {
      overseer?.watch();
      run.lifetime.defer(cleanUp);
    },
    async exec(argv, options = {}) {
      overseer?.watch();
      return (await import("./exec.ts")).exec(argv, options, run.lifetime.signal, run.host.env);
    },
    secret: (value) => run.secrets.add(value),
    t: (message, values) => run.translate(message, values),
  };
  return Object.defineProperty(context, "signal", SIGNAL_PROPERTY) as typeof context & { signal: AbortSignal };
}
