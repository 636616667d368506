import { appendFileSync, closeSync, fdatasyncSync, fstatSync, openSync, readSync } from "node:fs";
import { encodeJson } from "../../foundations/codec/writer.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import type { ApprovalFacts } from "./approval.ts";
import { refusal } from "./errors.ts";
import { excerpt, refused } from "./results.ts";
import type { Result } from "./types.ts";

const AUDIT_VERSION = 1;

/** What is known about a call besides its result. The call fills in the approval and the key as it goes. */
export interface AuditFacts extends ApprovalFacts {
  operation: string;
  /** Who asked, where a server knows. */
  caller?: string | undefined;
  /** The person who approved the plan in a queue. */
  approver?: string | undefined;
  toolVersion?: string;
  schemaVersion?: string | undefined;
  operationId?: string | undefined;
  /** Without secrets: a digest would let a short one be guessed. */
  input: unknown;
  dryRun?: boolean;
  /** The line stands for this many requests that a server refused. */
  turnedAway?: { reason: string; count: number };
}

/** Called before work that may have effects. It writes a record that survives a crash, or throws. */
export type Announce = () => void;
type Call = (announce: Announce) => Promise<Result>;

type Phase = "started" | "ended" | "abandoned";

function digest(value: unknown): string {
  // A schema's transforms can leave values in the data that JSON lacks.
  const text = JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}` : part));
  return `sha256:${process.getBuiltinModule("node:crypto").hash("sha256", text)}`;
}

function record(callId: string, phase: Phase, facts: AuditFacts, result?: Result): string {
  return encodeJson({
    auditVersion: AUDIT_VERSION,
    time: new Date().toISOString(),
    callId,
    phase,
    caller: facts.caller ?? null,
    operation: result?.operation ?? facts.operation,
    toolVersion: facts.toolVersion ?? null,
    schemaVersion: result?.schemaVersion ?? facts.schemaVersion ?? null,
    exitCode: result?.exitCode ?? null,
    errorCode: result?.error?.code ?? null,
    dryRun: facts.dryRun ?? null,
    approval: facts.approval ?? null,
    approver: facts.approver ?? null,
    planDigest: facts.planDigest ?? result?.meta?.planDigest ?? null,
    operationId: result?.meta?.operationId ?? facts.operationId ?? null,
    replayed: result?.meta?.replayed ?? false,
    inputDigest: digest(facts.input),
    resultDigest: result ? digest(withoutRevealed(result).data ?? null) : null,
    ...(facts.turnedAway && { turnedAway: facts.turnedAway }),
  });
}

/** A full disk leaves part of a line, which would spoil the next one too. */
function endsMidLine(path: string, size: number): boolean {
  let reader: number | undefined;
  try {
    reader = openSync(path, "r");
    const last = Buffer.alloc(1);
    return readSync(reader, last, 0, 1, size - 1) === 1 && last.toString() !== "\n";
  } catch {
    // The log may be writable but not readable.
    return false;
  } finally {
    if (reader !== undefined) closeSync(reader);
  }
}

function unwritable(path: string, error: unknown): Failure {
  const values = { path: excerpt(path), reason: (error as NodeJS.ErrnoException).code ?? "unknown" };
  return refusal("AUDIT_FAILED", "The audit log {path} cannot be written: {reason}.", { values });
}

async function answer(call: Call, announce: Announce, facts: AuditFacts): Promise<Result> {
  try {
    return await call(announce);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return refused(error, facts.operation, { schemaVersion: facts.schemaVersion });
  }
}

/** Throws unless the log can be written, so that a server finds out as it starts. */
export function assertWritable(path: string): void {
  try {
    closeSync(openSync(path, "a", 0o600));
  } catch (error) {
    throw unwritable(path, error);
  }
}

export interface AuditHooks {
  onUnwritable?(failure: Failure): void;
  /** Says that a call which started no effect has been counted elsewhere, and so needs no line. */
  isCounted?(facts: AuditFacts, result: Result): boolean;
}

/**
 * Records `call` in the log at `path`, and turns a `Failure` that it throws into a result. A call that cannot be logged
 * is not made.
 */
export async function audited(
  path: string | undefined,
  facts: AuditFacts,
  call: Call,
  { onUnwritable, isCounted }: AuditHooks = {},
): Promise<Result> {
  if (path === undefined) return answer(call, () => {}, facts);
  const failed = (error: unknown): Failure => {
    const failure = unwritable(path, error);
    onUnwritable?.(failure);
    return failure;
  };
  let log: number;
  try {
    log = openSync(path, "a", 0o600);
  } catch (error) {
    return refused(failed(error), facts.operation);
  }
  const callId = crypto.randomUUID();
  const append = (phase: Phase, result?: Result): Failure | undefined => {
    try {
      const file = fstatSync(log);
      const gap = file.isFile() && file.size > 0 && endsMidLine(path, file.size) ? "\n" : "";
      appendFileSync(log, `${gap}${record(callId, phase, facts, result)}\n`);
      if (phase === "started" && file.isFile()) fdatasyncSync(log);
      return undefined;
    } catch (error) {
      return failed(error);
    }
  };

  try {
    let hasStarted = false;
    const announce = (): void => {
      hasStarted = true;
      const failure = append("started");
      if (failure) throw failure;
    };
    const result = await answer(call, announce, facts);
    if (!hasStarted && isCounted?.(facts, result)) return result;
    // The call has happened, so its result must still reach the caller.
    const failure = append("ended", result);
    if (failure) result.warnings.push(`${failure.code}: ${failure.message}`);
    return result;
  } catch (error) {
    append("abandoned");
    throw error;
  } finally {
    closeSync(log);
  }
}
