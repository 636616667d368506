// A desk takes the calls of one caller. Every interface calls through a desk, so the policy is the same on all of them.
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { secretsIn } from "../../foundations/schema/values.ts";
import type { AuditFacts } from "../client/audit.ts";
import { refusal } from "../client/errors.ts";
import type { AuditLog } from "./audit-log.ts";
import type { Backend, Offer } from "./backend.ts";
import type { Detours } from "./detours.ts";
import { Effects } from "./effects.ts";
import { identityOf, type Job } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { Limits, Load } from "./load.ts";
import { LongWork, Shelf } from "./long-work.ts";
import { isUsersOwn, takes } from "./marks.ts";
import type { GatewayAnswer, Logbook, Order, Work } from "./order.ts";
import type { OwnFiles } from "./own-files.ts";
import { isAboutOperations, keepsToOwnKeys, ownKeyOf, withOwnKeys } from "./own-keys.ts";
import { Policy, type PolicySettings } from "./policy.ts";
import { Reach } from "./reach.ts";
import { read } from "./reads.ts";
import { withoutDenied } from "./saved-operations.ts";
import { denialOf, denied, queued } from "./unapproved.ts";
import { stillRunning, unfinishedJob, withoutKey } from "./unfinished.ts";

const ANSWERS_KEPT = 256;

export interface CallerSettings extends PolicySettings {
  name: string;
  /** Its operation ids are kept apart from every other caller's. */
  ownKeys?: boolean | undefined;
}

/** What all the desks of a gateway share. */
export interface Office {
  backends: readonly Backend[];
  jobs: Jobs;
  load: Load;
  limits: Limits;
  audit: AuditLog;
  ownFiles: OwnFiles;
  detours: Detours;
  patienceMs: number;
}

/**
 * A command that takes a command line would let a caller run anything, and so would `sobre serve`. Only people may use
 * `sobre approvals`.
 */
const canBeServed = (command: CommandManifest): boolean =>
  !command.hidden && !/^sobre\.(?:serve$|approvals\.)/.test(command.operation) && !takes(command, "x-command");

export class Desk {
  readonly caller: string;
  /** Every command that a gateway can serve, those that the policy forbids included. */
  readonly commands: readonly Offer[];
  readonly offers: readonly Offer[];
  readonly policy: Policy;
  readonly #office: Office;
  readonly #served: Set<CommandManifest>;
  readonly #reach: Reach;
  readonly #ownKeys: boolean;
  readonly #effects: Effects;
  readonly #shelf = new Shelf(ANSWERS_KEPT);

  constructor(office: Office, settings: CallerSettings) {
    const { name: caller, ownKeys, roots } = settings;
    this.caller = caller;
    this.#office = office;
    this.commands = office.backends.flatMap((backend) =>
      backend.manifest.commands.filter(canBeServed).map((command) => ({ backend, command })),
    );
    const commands = this.commands.map(({ command }) => command);
    const policy = new Policy(settings, commands);
    this.policy = policy;
    this.offers = this.commands.filter(
      ({ command }) => policy.serves(command) && (!ownKeys || keepsToOwnKeys(command)),
    );
    this.#served = new Set(this.offers.map(({ command }) => command));
    this.#reach = new Reach(roots, office.ownFiles, office.detours);
    this.#ownKeys = ownKeys === true;
    const queueLength = office.limits.approvals;
    this.#effects = new Effects({ caller, ownKeys: this.#ownKeys, policy, jobs: office.jobs, queueLength });
  }

  /** The id under which a call's work can be looked up or cancelled. */
  idOf({ offer, input, controls }: Pick<Order, "offer" | "input" | "controls">): string {
    const { operationId, dryRun, limit, cursor, fields, schemaVersion } = controls;
    const view = offer.command.effect === "read" || dryRun ? [limit, cursor, fields, schemaVersion] : undefined;
    return identityOf(this.caller, offer.backend.identity, offer.command.operation, input, operationId, view);
  }

  /** The key that this caller gave for an operation, from its id in the tool's journal. */
  keyOf(id: string): string {
    return this.#ownKeys ? ownKeyOf(id, this.caller) : id;
  }

  async call(given: Order): Promise<GatewayAnswer> {
    let order = given;
    const { command } = order.offer;
    const hasEffects = command.effect !== "read" && !order.controls.dryRun;
    const facts = this.#factsOf(order, hasEffects);
    try {
      this.#office.load.admit(this.caller, order.offer.backend.identity);
      order = this.#checked(given);
    } catch (error) {
      if (hasEffects && (error as Failure).code === "NOT_ALLOWED") await this.#withdraw(order);
      return this.#office.audit.record({ ...facts, input: null }, () => Promise.reject(error));
    }
    const isUnnamed = hasEffects && !order.fromModel && order.controls.operationId === undefined;
    const operationId = isUnnamed ? crypto.randomUUID() : undefined;
    const idOfWork = (): string => this.idOf(isUnnamed ? { ...order, controls: { operationId } } : order);
    const id = hasEffects || !this.#shelf.isEmpty ? idOfWork() : undefined;
    const attend = async (work: LongWork): Promise<GatewayAnswer> => {
      const answer = await work.attend(order, this.#office.patienceMs);
      if (answer) return answer;
      if (this.#shelf.get(id ?? "") !== work) this.#shelf.keep(idOfWork(), work);
      const running = stillRunning(command.operation, idOfWork(), facts);
      return operationId === undefined ? running : withoutKey(running, operationId);
    };

    const earlier = id === undefined || order.sink ? undefined : this.#shelf.get(id);
    if (earlier?.presence === "unattended") {
      // What began before the caller's latest effect may show things as they were, unless it is an operation itself.
      const isOutdated = earlier.effectsBefore !== this.#effects.applied;
      if (isOutdated && !hasEffects) earlier.cancel();
      else {
        const answer = await this.#office.audit.record(facts, () => attend(earlier));
        if (!isOutdated || answer.meta?.operationId || answer.error?.code === "STILL_RUNNING") return answer;
      }
    } else if (earlier?.presence === "attended" && hasEffects) {
      const busy = failure("OPERATION_IN_PROGRESS", "The same call is still running.");
      return this.#office.audit.record(facts, () => Promise.reject(busy));
    }
    const work = this.#start(order, facts, hasEffects, (work, logbook) => {
      if (!hasEffects) return read(order, work, this.policy);
      const own = operationId === undefined ? undefined : { id: id as string, operationId };
      return this.#effects.call({ ...logbook, order, work, own, id: own ? this.idOf(order) : (id as string) });
    });
    if (hasEffects) this.#shelf.keep(id as string, work);
    return attend(work);
  }

  /** Answers, and records, a call that went wrong before it could be made. */
  refuse(reason: Failure, operation: string, schemaVersion?: string): Promise<GatewayAnswer> {
    const facts = { caller: this.caller, operation, schemaVersion, input: null, approval: "not-asked" } as const;
    return this.#office.audit.record(facts, () => Promise.reject(reason));
  }

  /** How some work stands now. It gives nothing for an id that is not this caller's. */
  async lookUp(id: string): Promise<GatewayAnswer | undefined> {
    const work = this.#shelf.get(id);
    const { store } = this.#office.jobs;
    const found = await store.get(id);
    const job = found?.caller === this.caller ? found : undefined;
    if (work && !work.answer) return unfinishedJob(work.operation, id);
    if (work?.presence === "unattended") work.presence = "collected";
    if (!job) return work?.answer;
    if (job.state === "waiting") return queued(job, this.#offerOf(job)?.command.schemaVersion ?? "1");
    if (job.state === "approved" || job.state === "running") {
      const elsewhere = "This gateway cannot make the job's call, so the work is left to one that can.";
      return unfinishedJob(job.operation, id, job.operationId, this.serves(job) ? undefined : elsewhere);
    }
    if (job.state === "denied") await this.recordDenial(job, "closed");
    else if (job.state !== "closed") await store.put({ ...job, state: "closed" });
    return job.result ?? denied(job);
  }

  /** Puts a person's refusal into the audit log once, whether or not the caller comes back to hear of it. */
  async recordDenial(job: Job, state: "done" | "closed" = "done"): Promise<void> {
    const { jobs, audit } = this.#office;
    const { caller, operation, input } = job;
    const result = denied(job, this.#offerOf(job)?.command.schemaVersion);
    if (!(await jobs.store.put({ ...job, state, result }))) return;
    await audit.record({ caller, operation, input, dryRun: false, ...denialOf(job) }, async () =>
      structuredClone(result),
    );
  }

  /** Stops some work, and gives how it stands then. */
  async cancel(id: string): Promise<GatewayAnswer | undefined> {
    const { jobs } = this.#office;
    const work = this.#shelf.get(id);
    if ((await jobs.store.get(id))?.caller === this.caller) await jobs.stop(id);
    work?.cancel();
    return work ? work.done : this.lookUp(id);
  }

  serves(job: Job): boolean {
    try {
      return Boolean(this.#orderFor(job));
    } catch {
      return false;
    }
  }

  /** Applies an approved job that this desk serves, and that nobody is waiting on. */
  async resume(job: Job): Promise<void> {
    const order = this.#orderFor(job) as Order;
    const { jobs } = this.#office;
    let started: LongWork | undefined;
    const claimed = await jobs.claim(job, () => started?.cancel());
    if (!claimed) return;
    let hasBegun = false;
    started = this.#start(order, this.#factsOf(order, true), true, (work, logbook) => {
      hasBegun = true;
      return this.#effects.carryOut(claimed, { ...logbook, order, work });
    });
    // Work does not begin if the audit log cannot be opened.
    started.done.then(() => hasBegun || jobs.release(claimed)).catch(() => {});
  }

  /** A caller who hears that a call is forbidden must not have it applied later, under another policy. */
  async #withdraw(order: Order): Promise<void> {
    const { jobs } = this.#office;
    try {
      const job = await jobs.store.get(this.idOf(order));
      if (job && (await jobs.standingOf(job)) !== "underway") await jobs.cancel(job.id);
    } catch {
      // The refusal must go out even if the store is out of reach.
    }
  }

  #orderFor(job: Job): Order | undefined {
    const offer = this.#offerOf(job);
    return offer && this.#checked({ offer, input: job.input, controls: {} });
  }

  #offerOf({ backend, operation }: Job): Offer | undefined {
    return this.offers.find((offer) => offer.backend.identity === backend && offer.command.operation === operation);
  }

  /** Throws for a call that the policy forbids. Gives any other with the backend that is to make it. */
  #checked(order: Order): Order {
    const { offer, input } = order;
    const { operation, input: schema } = offer.command;
    if (!this.#served.has(offer.command)) {
      throw refusal("NOT_ALLOWED", "The policy does not allow {operation}.", { values: { operation } });
    }
    if (takes(offer.command, "x-secret") && secretsIn(input, placeOf(schema)).length > 0) {
      throw refusal("INVALID_ARGUMENTS", "A call cannot give a secret. Secrets come from the server's environment.");
    }
    const name = Object.keys(input).find((given) => isUsersOwn(schema.properties?.[given]));
    if (name !== undefined) {
      throw refusal("INVALID_ARGUMENTS", "A call cannot give {name}. It comes from the server's environment.", {
        values: { name },
      });
    }
    let safe = this.#reach.backendFor(offer, input);
    if (isAboutOperations(offer.command) && offer.command.effect !== "read") safe = withoutDenied(safe, this.policy);
    const backend = this.#ownKeys ? withOwnKeys(safe, this.caller) : safe;
    return backend === offer.backend ? order : { ...order, offer: { backend, command: offer.command } };
  }

  #factsOf({ offer: { command, backend }, input, controls }: Order, hasEffects: boolean): AuditFacts {
    return {
      caller: this.caller,
      operation: command.operation,
      toolVersion: backend.manifest.version,
      schemaVersion: controls.schemaVersion ?? command.schemaVersion,
      operationId: hasEffects ? controls.operationId : undefined,
      input,
      dryRun: command.effect !== "read" && !hasEffects,
      approval: hasEffects ? "not-asked" : "not-needed",
    };
  }

  #start(
    order: Order,
    facts: AuditFacts,
    hasEffects: boolean,
    perform: (work: Work, logbook: Logbook) => Promise<GatewayAnswer>,
  ): LongWork {
    const { audit, load } = this.#office;
    const work = new LongWork(order, hasEffects, (work) =>
      audit.record(facts, (announce) => perform(work, { facts, announce })),
    );
    work.effectsBefore = this.#effects.applied;
    load.carry(this.caller, order.offer.backend.identity, work);
    return work;
  }
}
