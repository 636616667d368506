// The calls that each of a gateway's interfaces passes to a desk (desk.ts), and the answers to them.
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Announce, AuditFacts } from "../client/audit.ts";
import type { EventSink } from "../client/events.ts";
import type { ApprovalRequest, CallOptions, Input, Result } from "../client/types.ts";
import type { Offer } from "./backend.ts";

/** A question is a message for the interface to send. The reply comes with a later call. */
export type PersonVerdict = boolean | { question: unknown };

/** A way to reach the person behind a caller. */
export interface Person {
  ask(request: ApprovalRequest): PersonVerdict | Promise<PersonVerdict>;
  /** The digest of the plan that this call brings a reply about. */
  repliesTo?: string | undefined;
  /** Set when a refusal may come from a host that asked nobody. It is given the advice on how to allow the plan. */
  tell?: ((advice: string) => void) | undefined;
}

export type Controls = Pick<
  CallOptions,
  "dryRun" | "expectPlan" | "operationId" | "limit" | "cursor" | "fields" | "schemaVersion"
>;

/** Whoever is waiting for an answer. */
export interface Attendance {
  /** Cancels the work. */
  signal?: AbortSignal | undefined;
  /** The connection has dropped. That ends a read, and an effect runs on. */
  gone?: AbortSignal | undefined;
  /** The caller has other connections, so its cancellation may follow the drop. */
  cancelsAfterDrop?: boolean | undefined;
  /** How long the caller waits before it is told that the work goes on. */
  patienceMs?: number | undefined;
  onProgress?: CallOptions["onProgress"];
}

export interface Order extends Attendance {
  offer: Offer;
  input: Input;
  controls: Controls;
  /** A model repeats a call to retry it, where a program would give a key. */
  fromModel?: boolean | undefined;
  person?: Person | undefined;
  sink?: EventSink | undefined;
}

export type GatewayAnswer = Result & {
  question?: unknown;
  /** The store keeps this answer for a caller who is away. */
  isStored?: boolean;
};

/** An order while it is being carried out. */
export interface Work {
  readonly signal: AbortSignal;
  cancel(): void;
  isAttended(): boolean;
  readonly onProgress: CallOptions["onProgress"];
}

export interface Logbook {
  facts: AuditFacts;
  announce: Announce;
}

export const warned = (answer: GatewayAnswer, warning: string): GatewayAnswer => ({
  ...answer,
  warnings: [warning, ...answer.warnings].slice(0, LIMITS.warnings + 1),
});
