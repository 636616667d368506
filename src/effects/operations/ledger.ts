import type { Json } from "../../foundations/contract/envelope.ts";
import { Failure, type FailureOptions, fill } from "../../foundations/contract/failure.ts";
import type { Report } from "./steps.ts";

/** A warning, kept so that a replay can raise it again. */
export interface Notice {
  code: string;
  message: string;
  fields?: Record<string, Json> | undefined;
  /** It makes the result partial. */
  failed?: boolean;
}

export interface SavedFailure {
  code: string;
  exit: number;
  retryable: boolean;
  template: string;
  options: FailureOptions;
}

export interface StepRecord {
  done: boolean;
  outcome?: unknown;
  /** The step's check found its work already done by someone else, so undo leaves it alone. */
  found?: boolean;
  /** Why the step is not done. On a done step, the part of it that failed. */
  failure?: SavedFailure | undefined;
  notices?: Notice[] | undefined;
}

/** Why an undo began by itself. */
export interface Rollback {
  cause: SavedFailure;
  /** For each reverse step, the index of the step that it reverses. */
  origins: number[];
}

interface PlanHead {
  digest: string;
  facts?: unknown;
  destructive: boolean;
  rollback?: Rollback;
  /** In an undo, the changes that take back a step that was cut short. */
  takenBack?: readonly string[];
}

/** One line of a journal. A second `plan` begins the undo. */
export type JournalEntry =
  | readonly ["plan", PlanHead]
  | readonly ["notices", readonly Notice[]]
  | readonly ["groups", readonly (readonly unknown[])[]]
  | readonly ["intent", readonly number[]]
  | readonly ["unstarted", readonly number[]]
  | readonly ["programs", number | null]
  | readonly ["step", number, StepRecord]
  | readonly ["result", unknown];

export function saveFailure({ code, exit, retryable, template, options }: Failure): SavedFailure {
  return { code, exit, retryable, template, options: { ...options, data: undefined, cause: undefined } };
}

export function reviveFailure(saved: SavedFailure, data?: unknown): Failure {
  return new Failure(saved.code, saved, saved.template, { ...saved.options, data });
}

export const isSkip = ({ code }: SavedFailure): boolean => code === "STEP_SKIPPED";

/** Says which steps a run will try, by index. */
export type Due = (index: number) => boolean;
export const ALL: Due = () => true;

/** Most records say no more than this, so they share one object. */
const DONE: StepRecord = Object.freeze({ done: true });
const isPlainlyDone = ({ done, outcome, found, failure, notices }: StepRecord): boolean =>
  done && outcome === undefined && !found && !failure && !notices?.length;

/** A plan and how far it has come: what its journal entries add up to. */
export class Ledger {
  readonly head: PlanHead;
  readonly notices: Notice[] = [];
  readonly steps: unknown[] = [];
  /** The index after each group's last step. */
  readonly groupEnds: number[] = [];
  readonly records: (StepRecord | undefined)[] = [];
  /** The steps that may have begun and have no record since. */
  inFlight = new Set<number>();
  /** The step that had programs running when the journal ended. */
  withPrograms: number | null = null;
  doneCount = 0;
  /** The data that the last finished run gave. */
  result: unknown;
  preview: unknown;

  constructor(head: PlanHead) {
    this.head = head;
  }

  add(entry: JournalEntry): void {
    switch (entry[0]) {
      case "notices":
        for (const notice of entry[1]) this.notices.push(notice);
        break;
      case "groups":
        for (const group of entry[1]) this.addGroup(group);
        break;
      case "intent":
        // A new set each time uses less memory: the old tables of a long-lived set wait for a full garbage collection.
        this.inFlight = new Set([...this.inFlight, ...entry[1]]);
        this.result = undefined;
        this.withPrograms = null;
        break;
      case "programs":
        this.withPrograms = entry[1];
        break;
      case "unstarted":
        for (const index of entry[1]) this.inFlight.delete(index);
        break;
      case "step":
        if (entry[2].done && !this.records[entry[1]]?.done) this.doneCount++;
        this.records[entry[1]] = isPlainlyDone(entry[2]) ? DONE : entry[2];
        this.inFlight.delete(entry[1]);
        break;
      case "result":
        this.result = entry[1];
    }
  }

  addGroup(group: readonly unknown[]): void {
    for (const step of group) {
      this.steps.push(step);
      this.records.push(undefined);
    }
    if (group.length > 0) this.groupEnds.push(this.steps.length);
  }

  /** Frees a done step and its outcome, which will not be looked at again. */
  release(index: number): void {
    this.steps[index] = undefined;
    this.records[index] = DONE;
  }

  /** Frees every step. */
  clear(): void {
    for (const list of [this.steps, this.records, this.groupEnds]) list.length = 0;
  }

  /** The indexes of each group's steps. */
  *groups(): Generator<number[]> {
    let next = 0;
    for (const end of this.groupEnds) {
      const group: number[] = [];
      while (next < end) group.push(next++);
      yield group;
    }
  }

  /** The plan has no steps, because what was to be planned has failed. */
  get failedInPlanning(): boolean {
    return this.steps.length === 0 && this.notices.some(({ failed }) => failed);
  }

  /** Why steps are not done, in their order. */
  failures(): SavedFailure[] {
    return this.records.flatMap((record) => (record?.failure && !record.done ? [record.failure] : []));
  }

  /** The first reason why a step is not done, other than that it was held back. */
  firstFailure(): SavedFailure | undefined {
    return this.records.find((record) => record?.failure && !record.done && !isSkip(record.failure))?.failure;
  }

  /** The failure of the first step that is only partly done. */
  shortfall(): SavedFailure | undefined {
    return this.records.find((record) => record?.done && record.failure)?.failure;
  }

  /** With `wouldRun`, the report of a dry run, in which those steps count as done. `reversed` steps do not. */
  report(wouldRun?: Due, reversed?: ReadonlySet<number>): Report<unknown, unknown, unknown> {
    const done: { step: unknown; outcome: unknown }[] = [];
    const failed: { step: unknown; code: string; message: string }[] = [];
    this.steps.forEach((step, index) => {
      const record = this.records[index];
      if (reversed?.has(index)) return;
      if (record?.done || wouldRun?.(index)) done.push({ step, outcome: record?.outcome });
      else if (record?.failure) {
        const { code, template, options } = record.failure;
        failed.push({ step, code, message: fill(template, options.values) });
      }
    });
    const report = { dryRun: wouldRun !== undefined, facts: this.head.facts, steps: this.steps, done, failed };
    return wouldRun && this.preview !== undefined ? { ...report, preview: this.preview } : report;
  }
}

/**
 * A journal can be very large, so a reader says what it needs in memory: all steps and outcomes, only those of the
 * undo, or only the result.
 */
export type Keep = "steps" | "undo" | "result";

/** Adds an entry to the ledger of the operation, or to that of its undo once one has begun. */
export function addUp(ledgers: Ledger[], entry: JournalEntry, keep: Keep): void {
  if (entry[0] === "plan") return void ledgers.push(new Ledger(entry[1]));
  const ledger = ledgers.at(-1) as Ledger;
  const keepsSteps = keep === "steps" || (keep === "undo" && ledgers.length > 1);
  if (entry[0] === "groups" && !keepsSteps) ledger.add(["groups", entry[1].map((group) => group.map(() => null))]);
  else if (entry[0] === "step" && !keepsSteps) ledger.add(["step", entry[1], { ...entry[2], outcome: undefined }]);
  else ledger.add(entry);
}
