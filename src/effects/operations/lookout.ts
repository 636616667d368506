import { inProgress, resourceInUse } from "./failures.ts";
import { concealLock, findClash, locksFor } from "./locks.ts";
import type { OperationRun } from "./operation-run.ts";
import { type Bid, CLAIM_MEMORY_MS, type Claim, type Locks, type Operation } from "./store.ts";

/** No claim is newer than this. */
const NO_TURN = Number.MAX_SAFE_INTEGER;

/**
 * Nothing is locked while a run plans, so that a dry run and a refusal leave no trace. Instead the run notes who else
 * was at work when it began, and gives way if any of them, or anyone since, had a lock that it needs.
 */
export class Lookout {
  readonly #run: OperationRun;
  readonly #resources: readonly string[];
  readonly #began = Date.now();
  readonly #live: Claim[] = [];
  readonly #dead: string[] = [];
  /** The turn of the newest claim when this run began. */
  #latest = NO_TURN;
  #locks: Locks = { changes: [], reads: [] };

  private constructor(run: OperationRun, resources: readonly string[]) {
    this.#run = run;
    this.#resources = resources;
  }

  /** Notes who is at work. `resources` are what the command's `lock` named, and it throws if one is in use. */
  static async post(run: OperationRun, resources: readonly string[]): Promise<Lookout> {
    const lookout = new Lookout(run, resources);
    if (resources.length === 0 && !run.handlers.touches) return lookout;
    const { latest, claims } = await run.store.claims(NO_TURN);
    lookout.#latest = latest;
    for (const claim of claims) {
      if (await run.store.isAlive(claim.holder)) lookout.#live.push(claim);
      else lookout.#dead.push(claim.holder);
    }
    lookout.need([]);
    return lookout;
  }

  /** As `post`, for a saved operation. It also throws if another process is running that operation. */
  static async postAt(run: OperationRun, operation: Operation): Promise<Lookout> {
    if (await run.store.isAlive(operation.holder)) throw inProgress(operation.id);
    return Lookout.post(run, operation.header.resources);
  }

  /** Adds the paths that these steps touch, and throws if one was in use when this run began. */
  need(steps: readonly unknown[]): void {
    const { handlers, secrets } = this.#run;
    const { changes, reads } = locksFor(this.#resources, steps, handlers.touches);
    const conceal = (name: string): string => concealLock(name, secrets.redact);
    this.#locks = { changes: changes.map(conceal), reads: reads.map(conceal) };
    this.#giveWayTo(this.#live);
  }

  /** Throws if another run has taken one of the locks since this one began. */
  async assertUndisturbed(): Promise<void> {
    if (this.#latest === NO_TURN) return;
    const { claims } = await this.#run.store.claims(this.#latest);
    this.#giveWayTo(claims.filter(({ turn }) => turn > this.#latest));
  }

  bid(): Bid {
    const locks = this.#locks;
    const [resource] = locks.changes;
    // Planning took so long that the store may have forgotten a claim that clashes.
    if (resource !== undefined && Date.now() - this.#began > CLAIM_MEMORY_MS) throw resourceInUse(resource);
    const clashes = (claim: Claim): boolean => findClash(locks, claim.locks) !== undefined;
    return { locks, after: this.#latest, clashes, dead: this.#dead };
  }

  #giveWayTo(claims: readonly Claim[]): void {
    for (const claim of claims) {
      const resource = findClash(this.#locks, claim.locks);
      if (resource !== undefined) throw resourceInUse(resource);
    }
  }
}
