// Takes the secrets out of an operation's header, and tells whether a call asks for what a stored operation did.
import { scryptSync } from "node:crypto";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { concealLock } from "./locks.ts";
import type { PageCodec } from "./pages.ts";
import type { Operation, OperationHeader } from "./store.ts";

/** What a call asks for. Two calls with one key must ask for the same. */
export interface OperationRequest {
  /** Everything that identifies the call, including any secrets inside its inputs. */
  parts: Record<string, unknown>;
  /** The digest of `parts`, and then any other that an earlier release may have stored for the same call. */
  identities: readonly [string, ...string[]];
  /** Takes the values of computed defaults out of a part of the plan. */
  steady(value: unknown): unknown;
}

/** Whoever can read the journal must not be able to try passwords quickly against it. */
const slowDigest = (identity: string, salt: string): string => scryptSync(identity, salt, 32).toString("hex");

/** The salt of the tags that stand for secrets in the journal. */
export const saltOf = (header: OperationHeader): string => header.salt ?? header.identity;

export function concealHeader(header: OperationHeader, request: OperationRequest, codec: PageCodec): OperationHeader {
  const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);
  const values = Object.entries(header.input).map(([name, value]) => {
    const tagged = mapStrings(value, codec.tagSecrets);
    return { name, tagged, kept: codec.redacted(tagged) };
  });
  const holdsSecret = differ(request.parts, codec.redacted(request.parts));
  return {
    ...header,
    input: Object.fromEntries(values.map(({ name, kept }) => [name, kept])),
    redacted: values.filter(({ tagged, kept }) => differ(tagged, kept)).map(({ name }) => name),
    identity: holdsSecret ? slowDigest(header.identity, saltOf(header)) : header.identity,
    slowIdentity: holdsSecret,
    target: codec.redacted(header.target),
    besideSecrets: codec.redacted(header.besideSecrets),
    resources: header.resources.map((name) => concealLock(name, codec.redacted)),
  };
}

export function asksTheSame({ header }: Operation, { identities }: OperationRequest): boolean {
  return header.slowIdentity
    ? identities.some((identity) => header.identity === slowDigest(identity, saltOf(header)))
    : identities.includes(header.identity);
}

export function assertSameRequest(operation: Operation, request: OperationRequest): void {
  if (asksTheSame(operation, request)) return;
  throw failure("OPERATION_ID_REUSED", "Operation {id} was given other input, or its input files have changed.", {
    values: { id: operation.id },
    hint: "Use a new --operation-id for new work.",
  });
}
