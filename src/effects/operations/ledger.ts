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
  /** It was already so before this operation came to it, so undo leaves it alone. */
  found?: boolean;
  /** Why it is not done, or what it lacks though done. */
  failure?: SavedFailure | undefined;
  notices?: Notice[] | undefined;
}

interface PlanHead {
  digest: string;
  facts?: unknown;
  destructive: boolean;
}

/** One line of a journal. A second `plan` begins the undo. */
export type Entry =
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

/** A plan and how far it has come: what its journal entries add up to. */
export class Ledger {
  readonly head: PlanHead;
  readonly notices: Notice[] = [];
  readonly steps: unknown[] = [];
  /** The index after each group's last step. */
  readonly groupEnds: number[] = [];
  readonly records: (StepRecord | undefined)[] = [];
  /** The steps that may have begun and have no record since. */
  readonly inFlight = new Set<number>();
  /** The step that had programs running when the journal ended. */
  withPrograms: number | null = null;
  doneCount = 0;
  /** The data that the last finished run gave. */
  result: unknown;

  constructor(head: PlanHead) {
    this.head = head;
  }

  add(entry: Entry): void {
    switch (entry[0]) {
      case "notices":
        this.notices.push(...entry[1]);
        break;
      case "groups":
        for (const group of entry[1]) {
          for (const step of group) {
            this.steps.push(step);
            this.records.push(undefined);
          }
          this.groupEnds.push(this.steps.length);
        }
        break;
      case "intent":
        for (const index of entry[1]) this.inFlight.add(index);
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
        this.records[entry[1]] = entry[2];
        this.inFlight.delete(entry[1]);
        if (entry[2].done) this.doneCount++;
        break;
      case "result":
        this.result = entry[1];
    }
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

  /** Why steps are not done, in their order. */
  failures(): SavedFailure[] {
    return this.records.flatMap((record) => (record?.failure && !record.done ? [record.failure] : []));
  }

  /** With `wouldRun`, the report of a dry run, in which those steps count as done. */
  report(wouldRun?: (index: number) => boolean): Report<unknown, unknown, unknown> {
    const done: { step: unknown; outcome: unknown }[] = [];
    const failed: { step: unknown; code: string; message: string }[] = [];
    this.steps.forEach((step, index) => {
      const record = this.records[index];
      if (record?.done || wouldRun?.(index)) done.push({ step, outcome: record?.outcome });
      else if (record?.failure) {
        const { code, template, options } = record.failure;
        failed.push({ step, code, message: fill(template, options.values) });
      }
    });
    return { dryRun: wouldRun !== undefined, facts: this.head.facts, steps: this.steps, done, failed };
  }
}

/** The ledger of the operation, and that of its undo if one has begun. */
export function addUp(entries: Iterable<Entry>): [Ledger, Ledger?] {
  const ledgers: Ledger[] = [];
  for (const entry of entries) {
    if (entry[0] === "plan") ledgers.push(new Ledger(entry[1]));
    else ledgers.at(-1)?.add(entry);
  }
  return ledgers as [Ledger, Ledger?];
}
