import { placeOf } from "../../foundations/schema/place.ts";
import { withoutSecrets } from "../../foundations/schema/values.ts";
import { applyApproved } from "./approval.ts";
import { type Flags, withFlags } from "./argv.ts";
import { type AuditFacts, audited } from "./audit.ts";
import { commandRequest, encodeInput, type Target } from "./command.ts";
import { readDocument } from "./document.ts";
import type { Fetch } from "./read-ahead.ts";
import type { ToolRequest } from "./request.ts";
import { type ExchangeReader, withRetries } from "./retry.ts";
import { routed } from "./route.ts";
import type { CallOptions, Input, Result } from "./types.ts";

function send(request: ToolRequest, flags: Flags, read: ExchangeReader): Promise<Result> {
  return withRetries({ ...request, argv: withFlags(request.argv, flags) }, read);
}

function readPage(target: Target, input: string, options: CallOptions, read: ExchangeReader): Promise<Result> {
  const fetchWith =
    (reader: ExchangeReader): Fetch =>
    (page) => {
      const paged = Object.assign({}, options, page);
      return withRetries(commandRequest(routed(target, paged), input, paged), reader);
    };
  const { readAhead, command } = target;
  const { limit, cursor, fields, schemaVersion, cwd, env } = options;
  if (read !== readDocument || limit === "all") {
    return readAhead.ownCursor(cursor, fetchWith(readDocument)).then((own) => fetchWith(read)({ limit, cursor: own }));
  }
  return readAhead.page(
    JSON.stringify([command.operation, input, fields, schemaVersion, cwd, env]),
    options,
    fetchWith(read),
  );
}

/** Calls one command of a connected tool, and reads the answer with `read`. */
export function callCommand(target: Target, given: Input, options: CallOptions, read: ExchangeReader): Promise<Result> {
  const { command, manifest } = target;
  const hasEffects = command.effect !== "read";
  const dryRun = hasEffects && Boolean(options.dryRun);
  const facts: AuditFacts = {
    operation: command.operation,
    toolVersion: manifest.version,
    schemaVersion: options.schemaVersion ?? command.schemaVersion,
    input: null,
    dryRun,
    approval: hasEffects && !dryRun ? "not-asked" : "not-needed",
  };

  return audited(options.audit, facts, (announce) => {
    const input = encodeInput(command, given);
    if (options.audit !== undefined || hasEffects) {
      facts.input = withoutSecrets(JSON.parse(input), placeOf(command.input));
    }
    if (hasEffects && !dryRun) target.readAhead.forget();
    if (command.list && !command.seeks && manifest.worker) return readPage(target, input, options, read);
    const way = routed(target, options);
    const request = commandRequest(way, input, options);
    if (!hasEffects) return withRetries(request, read);
    const planFlags = { "dry-run": true, "expect-plan": options.expectPlan, "operation-id": options.operationId };
    if (dryRun) return send(request, planFlags, read);
    const steps = {
      // The host sees the whole plan, whichever fields the caller wants of the result.
      plan: () => send(commandRequest(way, input, { ...options, fields: undefined }), planFlags, readDocument),
      apply(digest: string, id: string) {
        facts.operationId = id;
        announce();
        return send(request, { "expect-plan": digest, "operation-id": id }, read);
      },
    };
    return applyApproved(command, facts.input as Input, options, steps, facts);
  });
}
