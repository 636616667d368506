import type { Json } from "./envelope.ts";
import { BUILT_IN_ERRORS, type BuiltInCode } from "./exit-codes.ts";

export type MessageValues = Readonly<Record<string, string | number>>;

export interface FailureOptions {
  /** Fills the `{name}` places of the message and the hint, after they are translated. */
  values?: MessageValues;
  /** What to do next. */
  hint?: string;
  details?: Json;
  retryAfterMs?: number;
  /** Command lines that may help, for `meta.suggestions`. */
  suggestions?: string[][];
  /** The partial result or the report, for a code that exits 5 or is declared with `report`. */
  data?: unknown;
  /** From a step: its effect may have happened, so it stays in flight. */
  uncertain?: boolean;
  /** Shown only with `--debug`. */
  cause?: unknown;
}

export function fill(template: string, values: MessageValues | undefined): string {
  if (!values) return template;
  return template.replace(/\{(\w+)\}/g, (place, name: string) =>
    Object.hasOwn(values, name) ? `${values[name]}` : place,
  );
}

/** An ending that has a code in the contract. Anything else that is thrown becomes `INTERNAL`. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly code: string;
  readonly exit: number;
  readonly retryable: boolean;
  /** The English message before its places are filled, which is also its key in a translation. */
  readonly template: string;
  readonly options: FailureOptions;

  constructor(
    code: string,
    kind: { exit: number; retryable: boolean },
    template: string,
    options: FailureOptions = {},
  ) {
    super(fill(template, options.values), { cause: options.cause });
    this.code = code;
    this.exit = kind.exit;
    this.retryable = kind.retryable;
    this.template = template;
    this.options = options;
  }
}

export function failure(code: BuiltInCode, template: string, options?: FailureOptions): Failure {
  return new Failure(code, BUILT_IN_ERRORS[code], template, options);
}
