import { createHash, randomUUID } from "node:crypto";

const REMEMBERED_MS = 10 * 60_000;

/** A request for an effect, over all the calls that retry it. */
export interface Intent {
  readonly operationId: string;
  /** The digest of the plan that was approved. */
  approved?: string;
  /** Its latest run ended with the caller still there to hear of it. */
  answered?: boolean;
  /** Another effect has been applied since. */
  superseded?: boolean;
  /** What the same call would have planned just after that run, if this could be learned. */
  planAfter?: string | undefined;
  callsInFlight: number;
  /** When it was made, or last did work. Asking again does not move this, or polling would keep it for ever. */
  since: number;
}

const sortedKeys = (_: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The same for the same values, whatever the order of their keys. */
export const identityOf = (...values: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(values, sortedKeys)).digest("base64");

/** Models seldom name their requests, so recent ones are remembered with the operation ids that they were given. */
export class Intents {
  readonly #recent = new Map<string, Intent>();

  of(identity: string, operationId: string | undefined): Intent {
    for (const [old, intent] of this.#recent) {
      if (intent.callsInFlight === 0 && Date.now() - intent.since >= REMEMBERED_MS) this.#recent.delete(old);
    }
    const intent = this.#recent.get(identity);
    return (
      intent ?? this.keep(identity, { operationId: operationId ?? randomUUID(), callsInFlight: 0, since: Date.now() })
    );
  }

  keep(identity: string, intent: Intent): Intent {
    this.#recent.set(identity, intent);
    return intent;
  }

  /** A new request in place of `old`. Calls that arrive together share it. */
  renew(identity: string, old: Intent): Intent {
    if (this.#recent.get(identity) === old) this.#recent.delete(identity);
    return this.of(identity, undefined);
  }

  /** After another effect, an operation that has ended answers no later call: on, off, on must end as on. */
  supersedeAllBut(current: Intent): void {
    for (const intent of this.#recent.values()) intent.superseded = intent !== current;
  }
}
