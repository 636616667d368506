import { findUnplain } from "../../foundations/codec/plain-data.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { createBreather } from "./breather.ts";
import { conflict, findingOf, isStepFailure, type Phase, skipped, turnOf } from "./checks.ts";
import { retryableIfFull } from "./full-disk.ts";
import { type Due, type JournalEntry, type Ledger, type SavedFailure, type StepRecord, saveFailure } from "./ledger.ts";
import type { OperationRun, Turn } from "./operation-run.ts";
import { assertPlain } from "./plan.ts";

/** How many steps that can be checked share one durable intent. */
const BATCH = 256;

/** Runs the steps of a phase that this run holds, and journals them. */
export class StepRunner {
  readonly #run: OperationRun;
  readonly #phase: Phase;
  readonly #ledger: Ledger;
  readonly #due: Due;
  readonly #breathe = createBreather();
  /** The steps that an earlier run left in flight. */
  readonly #inherited: ReadonlySet<number>;
  /** The steps that this run has journalled an intent for, and has not begun. */
  #intended = new Set<number>();
  /** A step's record waits for the next step, so that it can share a commit with the next intent. */
  #unwritten: JournalEntry[] = [];

  constructor(run: OperationRun, phase: Phase, due: Due) {
    this.#run = run;
    this.#phase = phase;
    this.#ledger = phase.ledger;
    this.#due = due;
    this.#inherited = new Set(phase.ledger.inFlight);
  }

  /** Returns when no more steps can run, and throws if the run is cut short. */
  async run(): Promise<void> {
    const { independent, rollback } = this.#run.handlers;
    const goesOn = independent && (!rollback || this.#phase.undoing);
    for (const group of this.#ledger.groups()) {
      const members = group.filter(this.#due);
      // A step that failed in an earlier run, and is not tried again, still stops those after it.
      if (!goesOn && group.some((index) => !this.#due(index) && !this.#ledger.records[index]?.done)) return;
      // A group that an earlier run began is not inspected again, so that it is finished as far as it can be.
      const isNewGroup = members.length > 1 && members.length === group.length;
      let failure = isNewGroup ? await this.#inspect(members) : undefined;
      for (const index of members) {
        if (failure) break;
        failure = await this.#runStep(index);
      }
      if (!failure) continue;
      if (!goesOn) return;
      this.#skip(members, failure);
    }
  }

  /** Writes the entries that are left, and takes back the intents of steps that never began. */
  async close(durable: boolean): Promise<void> {
    const unstarted = [...this.#intended].filter((index) => !this.#inherited.has(index));
    if (unstarted.length > 0) this.#add(["unstarted", unstarted]);
    await this.#run.store.append(this.#phase.codec.encode(this.#unwritten, this.#ledger), durable);
  }

  /** Checks a group's later members before its first one runs. */
  async #inspect(members: readonly number[]): Promise<SavedFailure | undefined> {
    const { check } = this.#run.handlers;
    if (!check) return;
    await this.#write(false);
    for (const index of members.slice(1)) {
      const step = this.#ledger.steps[index];
      try {
        const finding = findingOf(await check(step, this.#turn(index)));
        if (finding.state === "conflict") throw conflict(this.#run, step, finding);
      } catch (error) {
        const failure = this.#fail(index, error, []);
        const first = members[0] as number;
        if (this.#inherited.has(first)) await this.#run.handlers.abandon(this.#ledger.steps[first], this.#turn(first));
        return failure;
      }
    }
    return;
  }

  async #runStep(index: number): Promise<SavedFailure | undefined> {
    const { handlers, signal, boundary } = this.#run;
    const step = this.#ledger.steps[index];
    const turn = this.#turn(index);
    signal.throwIfAborted();
    const needsIntent = !this.#intended.has(index);
    if (needsIntent) this.#intend(index);
    await this.#write(needsIntent);
    await this.#breathe();
    boundary("before-step");

    let record: StepRecord;
    let applying = false;
    try {
      const finding = handlers.check && findingOf(await handlers.check(step, turn));
      if (finding?.state === "conflict") {
        if (this.#inherited.has(index)) await handlers.abandon(step, turn);
        throw conflict(this.#run, step, finding);
      }
      if (finding?.state === "done") record = { done: true, outcome: finding.outcome, found: true };
      else {
        signal.throwIfAborted();
        this.#intended.delete(index);
        applying = true;
        record = { done: true, outcome: await this.#apply(index, turn) };
      }
    } catch (error) {
      if (applying && error instanceof Failure && error.exit === 5 && !error.options.uncertain) {
        record = { done: true, outcome: error.options.data, failure: saveFailure(error) };
      } else if (this.#inherited.has(index) && !handlers.check) {
        // This attempt took no effect, but the one before may have.
        throw error;
      } else return this.#fail(index, error, turn.notices);
    }
    boundary("after-step");
    // An outcome that cannot be kept stops the run, but its step took effect all the same.
    const { outcome } = record;
    if (findUnplain(outcome) !== undefined) record.outcome = undefined;
    if (turn.notices.length > 0) record.notices = turn.notices;
    this.#record(index, record);
    this.#run.advance(this.#ledger);
    if (record.outcome !== outcome) assertPlain("outcome", outcome);
    return;
  }

  /** Applies a step. While the step has programs running, the journal says so. */
  async #apply(index: number, turn: Turn): Promise<unknown> {
    const { handlers, store } = this.#run;
    const note = async (owner: number | null): Promise<void> =>
      store.append(this.#phase.codec.encode([["programs", owner]], this.#ledger), false);
    let applying = true;
    let running = 0;
    let noted: Promise<void> | undefined;
    try {
      return await handlers.apply(this.#ledger.steps[index], turn, async (program) => {
        if (running++ === 0) noted = note(index);
        try {
          await noted;
          return await program();
        } finally {
          // If this note is lost, the next run only waits a little without need.
          if (--running === 0 && applying) await note(null).catch(() => {});
        }
      });
    } finally {
      applying = false;
    }
  }

  #turn(index: number): Turn {
    return turnOf(this.#phase, index, this.#inherited.has(index) || this.#ledger.records[index] !== undefined);
  }

  #intend(first: number): void {
    const { check, atMostOnce } = this.#run.handlers;
    const size = check && !atMostOnce(this.#ledger.steps[first]) ? BATCH : 1;
    const batch: number[] = [];
    for (let index = first; index < this.#ledger.steps.length && batch.length < size; index++) {
      if (!this.#due(index)) continue;
      if (index > first && atMostOnce(this.#ledger.steps[index])) break;
      batch.push(index);
    }
    // A new set each time uses less memory, as in `Ledger.add`.
    this.#intended = new Set([...this.#intended, ...batch]);
    this.#add(["intent", batch]);
  }

  #fail(index: number, error: unknown, notices: Turn["notices"]): SavedFailure {
    if (!isStepFailure(this.#run, error)) throw error;
    const failure = saveFailure(retryableIfFull(error));
    this.#record(index, { done: false, failure, notices });
    if (this.#run.handlers.independent) this.#run.warnOf(failure);
    return failure;
  }

  #skip(members: readonly number[], cause: SavedFailure): void {
    for (const index of members) {
      const record = this.#ledger.records[index];
      if (record?.done || record?.failure === cause) continue;
      const failure = skipped(this.#run, this.#ledger.steps[index], cause);
      this.#record(index, { done: false, failure });
      this.#run.warnOf(failure);
    }
  }

  #record(index: number, record: StepRecord): void {
    this.#intended.delete(index);
    this.#add(["step", index, record]);
  }

  #add(entry: JournalEntry): void {
    this.#ledger.add(entry);
    this.#unwritten.push(entry);
  }

  #write(durable: boolean): Promise<void> | void {
    if (this.#unwritten.length === 0) return;
    const page = this.#phase.codec.encode(this.#unwritten, this.#ledger);
    this.#unwritten = [];
    return this.#run.store.append(page, durable);
  }
}
