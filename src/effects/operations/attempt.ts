import type { Meta } from "../../foundations/contract/envelope.ts";
import type { Ledger, Notice, SavedFailure } from "./ledger.ts";
import type { Secrets } from "./pages.ts";
import type { Report, StepState } from "./steps.ts";
import type { Store } from "./store.ts";

/** One call of a handler. */
export interface Turn {
  /** Of the operation. */
  uid: string;
  key: string;
  attempted: boolean;
  /** The plan has no other step. */
  alone: boolean;
  /** Collects the warnings that the handler raises. */
  notices: Notice[];
}

/** Runs a program that a step starts, so that a later run knows to wait for it if this one dies. */
export type Watch = <Result>(program: () => Promise<Result>) => Promise<Result>;

/** An author's step handlers, with their contexts supplied. */
export interface Handlers {
  apply(step: unknown, turn: Turn, watch: Watch): unknown;
  check: ((step: unknown, turn: Turn) => StepState | Promise<StepState>) | undefined;
  abandon(step: unknown, turn: Turn): unknown;
  repeatable: boolean;
  independent: boolean;
  label(step: unknown): string;
}

/** All that the engine needs from one run of a command. */
export interface Attempt {
  toolName: string;
  store: Store;
  handlers: Handlers;
  secrets: Secrets;
  signal: AbortSignal;
  options: { dryRun?: boolean; expectPlan?: string; yes?: boolean; operationId?: string };
  /** Adds to the envelope's `meta`. An `undefined` takes a key out. */
  announce(meta: Meta): void;
  result(report: Report<unknown, unknown, unknown>): unknown;
  /** What a replay of the operation's key will give, if that is not this run's own data. */
  replayData?: ((report: Report<unknown, unknown, unknown>) => unknown) | undefined;
  /** Asks a person about a dry run's data, or gives undefined if there is nobody to ask. */
  confirm(data: unknown): Promise<boolean | undefined>;
  /** The operation's id is known. */
  start(): void;
  /** More of the ledger's steps may be done. */
  advance(ledger: Ledger): void;
  warn(notice: Notice): void;
  /** Tells of a failed step that does not stop the run. */
  warnOf(failure: SavedFailure): void;
  /** A point at which a test may crash the run. */
  boundary(name: string): void;
}
