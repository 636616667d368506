// Some tools behind one policy, one queue and one audit log. `TOOL --mcp` and `sobre/ai` are gateways of one tool.
import { AuditLog } from "./audit-log.ts";
import type { Backend } from "./backend.ts";
import { type CallerSettings, Desk, type Office } from "./desk.ts";
import { Detours } from "./detours.ts";
import { type JobStore, KEPT_MS } from "./job.ts";
import { Jobs } from "./jobs.ts";
import { type Limits, Load } from "./load.ts";
import { memoryJobs } from "./memory-jobs.ts";
import { NO_OWN_FILES, type OwnFiles } from "./own-files.ts";

/** Hosts give up on a call after about a minute. */
const PATIENCE_MS = 45_000;
const SWEEP_MS = 1000;
const EXPIRE_EVERY_MS = 60_000;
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
    clearTimeout(this.#timer);
    await this.#sweeping;
    const stop = (): void => {
      jobs.handingOver = true;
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
      for (const job of await jobs.sweep()) {
        if (!load.closed) await this.#desks.get(job.caller)?.resume(job).catch(report);
      }
    } catch (error) {
      report(error as Error);
    }
  }
}
