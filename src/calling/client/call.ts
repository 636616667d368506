import { Failure } from "../../foundations/contract/failure.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { withoutSecrets } from "../../foundations/schema/values.ts";
import { applyApproved } from "./approval.ts";
import { type Flags, withFlags } from "./argv.ts";
import { type AuditFacts, audited } from "./audit.ts";
import { commandRequest, plainInput, type Target } from "./command.ts";
import { readDocument } from "./document.ts";
import type { Request } from "./request.ts";
import { refused } from "./results.ts";
import { type Reader, withRetries } from "./retry.ts";
import type { CallOptions, Input, Result } from "./types.ts";

function send(request: Request, flags: Flags, read: Reader): Promise<Result> {
  return withRetries({ ...request, argv: withFlags(request.argv, flags) }, read);
}

/** Calls one command of a connected tool, and reads the answer with `read`. */
export function callCommand(target: Target, given: Input, options: CallOptions, read: Reader): Promise<Result> {
  const { command, manifest } = target;
  const hasEffects = command.effect !== "read";
  const dryRun = hasEffects && Boolean(options.dryRun);
  const planFlags = { "dry-run": true, "operation-id": options.operationId };
  const facts: AuditFacts = {
    operation: command.operation,
    toolVersion: manifest.version,
    schemaVersion: options.schemaVersion ?? command.schemaVersion,
    input: null,
    dryRun,
    approval: hasEffects && !dryRun ? "not-asked" : "not-needed",
  };

  return audited(options.audit, facts, async (announce) => {
    try {
      const input = plainInput(command, given);
      facts.input = withoutSecrets(input, placeOf(command.input));
      const request = commandRequest(target, input, options);
      if (!hasEffects || dryRun) return await send(request, dryRun ? planFlags : {}, read);
      const steps = {
        // The host sees the whole plan, whichever fields the caller wants of the result.
        plan: () => send(commandRequest(target, input, { ...options, fields: undefined }), planFlags, readDocument),
        apply(digest: string, id: string) {
          facts.operationId = id;
          return announce(() => send(request, { "expect-plan": digest, "operation-id": id }, read));
        },
      };
      return await applyApproved(command, facts.input as Input, options, steps, facts);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return refused(error, command.operation, { schemaVersion: command.schemaVersion });
    }
  });
}
