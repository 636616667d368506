import type { Meta } from "../../foundations/contract/envelope.ts";
import type { Ledger, Notice, SavedFailure } from "./ledger.ts";
import type { JournalSecrets } from "./pages.ts";
import type { Report, StepState, Touched } from "./steps.ts";
import type { Store } from "./store.ts";

/** One call of a handler. */
export interface Turn {
  /** The operation's uid. */
  uid: string;
  key: string;
  attempted: boolean;
  skipConflicts: boolean;
  /** The plan that the step is in, and its place there. */
  ledger: Ledger;
  index: number;
  /** Collects the warnings that the handler raises. */
  notices: Notice[];
}

/** Runs a program that a step starts, so that a later run knows to wait for it if this one dies. */
export type Watch = <Result>(program: () => Promise<Result>) => Promise<Result>;

/** An author's step handlers, with their contexts supplied. */
export interface Handlers {
  apply(step: unknown, turn: Turn, watch: Watch): unknown;
  check: ((step: unknown, turn: Turn) => StepState | Promise<StepState>) | undefined;
  /** For steps that have no `check`, and may have lost a secret: throws if this one has. */
  checkIsWhole: ((step: unknown) => "pending") | undefined;
  abandon(step: unknown, turn: Turn): unknown;
  checkAbandon(step: unknown, turn: Turn): string | undefined | Promise<string | undefined>;
  touches: ((step: unknown) => Touched) | undefined;
  /** Lets the steps of an approved plan put what is large in the vault, before the plan is journalled. */
  stash(steps: readonly unknown[], uid: string): Promise<void>;
  /** Gives the function that plans the reverse of a done step. Its warnings go into `notices`. */
  reverser(notices: Notice[]): (step: unknown, outcome: unknown) => unknown;
  undoDestroys: boolean;
  rollback: boolean;
  repeatable: boolean;
  atMostOnce(step: unknown): boolean;
  independent: boolean;
  label(step: unknown): string;
  itemise: ((step: unknown, turn: Turn) => readonly string[] | undefined) | undefined;
  itemiseAbandon(step: unknown, turn: Turn): readonly string[] | undefined;
}

/** What an undo's report does not say. */
export interface Itemised {
  /** The changes that take back an interrupted step, which has no reverse step. */
  takenBack: readonly string[];
  /** The changes of a done step, by its place in the report, where its label would say too little. */
  changes: ReadonlyMap<number, readonly string[]>;
}

/** All that the engine needs from one run of a command. */
export interface OperationRun {
  toolName: string;
  store: Store;
  handlers: Handlers;
  secrets: JournalSecrets;
  signal: AbortSignal;
  options: { dryRun?: boolean; expectPlan?: string; yes?: boolean; operationId?: string };
  /** Adds to the envelope's `meta`. An `undefined` takes a key out. */
  announce(meta: Meta): void;
  result(report: Report<unknown, unknown, unknown>, itemised?: Itemised): unknown;
  /** What a replay of the operation's key will give, if that is not this run's own data. */
  replayData?: ((report: Report<unknown, unknown, unknown>) => unknown) | undefined;
  /** Asks a person about a dry run's data, or gives undefined if there is nobody to ask. */
  confirm(data: unknown): Promise<boolean | undefined>;
  /** Called once the operation is recorded and has its id. */
  start(): void;
  /** Called when more steps may be done. `data` gives the result so far, if the ledger's own report would be wrong. */
  advance(ledger: Ledger, data?: () => unknown): void;
  /** Called when a rollback has undone every step that was done. */
  retract(): void;
  dropVault(uid: string): void;
  warn(notice: Notice): void;
  /** Tells of a failed step that does not stop the run. */
  warnOf(failure: SavedFailure): void;
  /** A point at which a test may crash the run. */
  boundary(name: string): void;
}
