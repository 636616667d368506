import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { ERROR_CODE_PATTERN } from "../../foundations/contract/exit-codes.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { errorMaker } from "../declaration/command.ts";
import type { Schema } from "../declaration/declaration.ts";
import type { Call, Command, Run } from "../declaration/model.ts";
import type { Input } from "../input/read.ts";
import { usageError } from "../input/usage.ts";
import { toOutputFailure } from "../output/errors.ts";
import { maxOutputOf } from "../output/subject.ts";
import { writerFor } from "../output/writers.ts";
import { AROUND_EXEC, type Context, type WrapsExec } from "../run/context.ts";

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
  call: Call,
  what: string,
  fields: unknown,
  json: JsonSchema,
  source?: Schema,
): Record<string, Json> {
  const out = new ByteSink(256);
  try {
    writerFor(json, { source, redact: call.secrets.any ? call.secrets.redact : undefined })(
      fields,
      out,
      maxOutputOf(call),
    );
  } catch (thrown) {
    throw toOutputFailure(thrown, what, call);
  }
  return JSON.parse(out.view().toString());
}

export function createContext(
  { call, sink, lifetime }: Run,
  { shape, declaration }: Command,
  { answerTo, sourceOf }: Pick<Input, "answerTo" | "sourceOf">,
): Context<string, unknown, unknown> {
  const { host, secrets, translate } = call;
  const { overseer } = host;

  function warn(code: string, message: string, fields: Record<string, Json> | undefined, failed: boolean): void {
    if (!ERROR_CODE_PATTERN.test(code)) throw new TypeError(`The warning code "${code}" must be in UPPER_SNAKE case.`);
    const declared = shape.warnings?.[code];
    const own =
      declared || fields
        ? checkedFields(call, `warning ${code}`, fields ?? {}, declared ?? ANY_FIELDS, declaration.warnings?.[code])
        : {};
    const text = secrets.redact(translate(String(message)));
    const head = {
      type: "warning",
      code,
      message: text.length > WARNING_LENGTH ? `${text.slice(0, WARNING_LENGTH)}…` : text,
    } as const;
    sink.warn({ ...head, ...own, ...head }, failed);
  }

  const context: Omit<Context<string, unknown, unknown>, "signal"> & HasSignal = {
    [SIGNAL]() {
      overseer?.watch();
      return lifetime.signal;
    },
    env: host.env,
    start: (fields) =>
      sink.start(shape.started && checkedFields(call, "started event", fields, shape.started, declaration.started)),
    emit: sink.item,
    progress: (completed, total) => sink.progress(completed, total),
    warn: (code, message, fields) => warn(code, message, fields, false),
    fail: (code, message, fields) => warn(code, message, fields, true),
    error: errorMaker(shape.errors),
    log: (message) => sink.log(String(message)),
    defer(cleanUp) {
      overseer?.watch();
      lifetime.defer(cleanUp);
    },
    async exec(argv, options = {}) {
      overseer?.watch();
      const start: Context["exec"] = async (words, given = {}) =>
        (await import("./exec.ts")).exec(words, given, lifetime.signal, host.env);
      const around = (context as WrapsExec)[AROUND_EXEC];
      return around ? around(start, argv, options) : start(argv, options);
    },
    ask: answerTo as Context["ask"],
    sourceOf,
    async handOver(argv, options = {}) {
      if (call.options.dryRun) throw usageError("This command runs another program, so it has no dry run.", {});
      overseer?.watch();
      return (await import("./hand-over.ts")).handOver({ call, sink, lifetime }, argv, options);
    },
    secret: (value) => secrets.add(value),
    t: (message, values) => translate(message, values),
  };
  return Object.defineProperty(context, "signal", SIGNAL_PROPERTY) as typeof context & { signal: AbortSignal };
}
