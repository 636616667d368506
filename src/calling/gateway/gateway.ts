// Some tools behind one policy, one queue and one audit log. `TOOL --mcp` and `sobre/ai` are gateways of one tool.
import { printable } from "../client/results.ts";
import { AuditLog } from "./audit-log.ts";
import type { Backend } from "./backend.ts";
import { type CallerSettings, Desk, type Office } from "./desk.ts";
import { Detours } from "./detours.ts";
import { type Job, type JobStore, KEPT_MS } from "./job.ts";
import { Jobs } from "./jobs.ts";
import { type Limits, Load } from "./load.ts";
import { memoryJobs } from "./memory-jobs.ts";
import { NO_OWN_FILES, type OwnFiles } from "./own-files.ts";

/** Hosts give up on a call after about a minute. */
const PATIENCE_MS = 45_000;
const SWEEP_MS = 1000;
const EXPIRE_EVERY_MS = 60_000;
/** By then, any other gateway that serves a job has taken it. */
const SWEEPS_BEFORE_WARNING = 3;
const NO_LIMITS: Limits = { calls: Number.MAX_SAFE_INTEGER, rate: Number.MAX_SAFE_INTEGER, approvals: 0 };

export interface GatewaySettings {
  /** Where plans wait for a person and running work is recorded. Without it there is no queue. */
  store?: JobStore | undefined;
  limits?: Limits | undefined;
  audit?: string | undefined;
  ownFiles?: OwnFiles | undefined;
  patienceMs?: number | undefined;
  log?: ((line: string) => void) | undefined;
}

export class Gateway {
  readonly audit: AuditLog;
  readonly #office: Office;
  readonly #desks = new Map<string, Desk>();
  readonly #log: (line: string) => void;
  readonly #hasLastingJobs: boolean;
  /** How many sweeps in a row have found each job that no desk here serves. */
  #unserved = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;
  #sweeping: Promise<void> | undefined;
  #expiredAt = 0;
  #lastProblem: string | undefined;

  constructor(backends: readonly Backend[], settings: GatewaySettings = {}) {
    const { store = memoryJobs(), limits = NO_LIMITS, audit, patienceMs = PATIENCE_MS, log = () => {} } = settings;
    this.audit = new AuditLog(audit, log);
    const parts = { jobs: new Jobs(store), load: new Load(limits), audit: this.audit, detours: new Detours() };
    this.#office = { ...parts, backends, limits, patienceMs, ownFiles: settings.ownFiles ?? NO_OWN_FILES };
    this.#log = log;
    this.#hasLastingJobs = settings.store !== undefined;
  }

  openDesk(caller: CallerSettings): Desk {
    const desk = new Desk(this.#office, caller);
    this.#desks.set(caller.name, desk);
    return desk;
  }

  /** From now on, applies the plans that people approve, and finishes the work of gateways that have died. */
  watchJobs(): void {
    this.#sweeping = this.#sweep().then(() => {
      if (!this.#office.load.closed) this.#timer = setTimeout(() => this.watchJobs(), SWEEP_MS).unref();
    });
  }

  /** Takes no more calls, lets the running ones end, and stops what is left when `cutOff` aborts. */
  async close(cutOff: AbortSignal): Promise<void> {
    const { load, jobs, backends, detours } = this.#office;
    load.closed = true;
    if (this.#hasLastingJobs) jobs.phase = "draining";
    clearTimeout(this.#timer);
    await this.#sweeping;
    const stop = (): void => {
      if (this.#hasLastingJobs) jobs.phase = "cut-off";
      for (const work of load.works) work.cancel();
    };
    for (const work of load.works) if (!work.hasEffects && !work.isAttended()) work.cancel();
    if (cutOff.aborted) stop();
    cutOff.addEventListener("abort", stop);
    await Promise.allSettled(load.works.map((work) => work.done));
    cutOff.removeEventListener("abort", stop);
    await Promise.all([...backends, detours, jobs.store, this.audit].map((part) => part.close()));
  }

  async #sweep(): Promise<void> {
    const { jobs, load } = this.#office;
    // The store may be out of reach for a while, and saying so once is enough.
    const report = ({ message }: Error): void => {
      if (message !== this.#lastProblem) this.#log(`warning: JOBS: ${message}`);
      this.#lastProblem = message;
    };
    try {
      if (Date.now() - this.#expiredAt > EXPIRE_EVERY_MS) {
        await jobs.store.expire(Date.now() - KEPT_MS);
        this.#expiredAt = Date.now();
      }
      for (const job of await jobs.store.list("denied")) await this.#desks.get(job.caller)?.recordDenial(job);
      const unserved: Job[] = [];
      for (const job of await jobs.sweep()) {
        const desk = this.#desks.get(job.caller);
        if (!desk?.serves(job)) unserved.push(job);
        else if (!load.closed) await desk.resume(job).catch(report);
      }
      this.#warnOfUnserved(unserved);
    } catch (error) {
      report(error as Error);
    }
  }

  #warnOfUnserved(jobs: readonly Job[]): void {
    this.#unserved = new Map(jobs.map(({ id }) => [id, (this.#unserved.get(id) ?? 0) + 1]));
    for (const { id, state, operation, caller, backend, review } of jobs) {
      if (this.#unserved.get(id) !== SWEEPS_BEFORE_WARNING) continue;
      const call = printable(`${state === "running" ? "An interrupted" : "An approved"} ${operation} of ${caller}`);
      const advice = review ? ` To drop it, run: sobre approvals withdraw ${review.ticket}` : "";
      const needs = `waits for a gateway that serves it to that caller, as ${printable(backend)}.`;
      this.#log(`warning: JOB_NOT_SERVED: ${call} ${needs}${advice}`);
    }
  }
}
