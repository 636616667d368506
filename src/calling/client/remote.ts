// Runs a command line at a gateway, as one HTTP request.
import { parseArgs } from "node:util";
import { digestJson } from "../../foundations/codec/digest.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { HTTP } from "../../foundations/contract/http.ts";
import { neverConnected, rootCauseOf } from "../../foundations/network/causes.ts";
import { sendDirectly, type WireAnswer, type WireRequest } from "../../foundations/network/send.ts";
import type { Exit } from "../../foundations/process/child.ts";
import { refusal } from "./errors.ts";
import type { Launched, Launcher, LaunchSettings } from "./launch.ts";
import { cancellation, excerpt } from "./results.ts";
import type { Send } from "./send.ts";

const CANCEL_MS = 5000;
const WORK_MAY_GO_ON = "The work may have gone on. Repeat the call with the same operationId to get its result.";
const text = { type: "string" } as const;
const FLAGS = {
  describe: { type: "boolean" },
  "dry-run": { type: "boolean" },
  ...{ format: text, input: text, limit: text, cursor: text, fields: text },
  ...{ "schema-version": text, "expect-plan": text, "operation-id": text },
} as const;

type Outgoing = Omit<WireRequest, "signal">;

function translate(base: URL, argv: readonly string[], { stdin }: LaunchSettings, token: string): [URL, Outgoing] {
  const { values, positionals } = parseArgs({ args: argv.slice(1), options: FLAGS, allowPositionals: true });
  const url = new URL(base);
  url.pathname = [base.pathname.replace(/\/$/, ""), ...positionals.map(encodeURIComponent)].join("/");
  const { limit, cursor, fields, "dry-run": dryRun, "expect-plan": expectPlan, "operation-id": operationId } = values;
  const query = { limit, cursor, fields, dryRun, expectPlan, operationId, schemaVersion: values["schema-version"] };
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
  const headers = {
    authorization: `Bearer ${token}`,
    accept: values.format === "ndjson" ? HTTP.ndjson : "application/json",
    "content-type": "application/json",
    // This client keeps its own deadline, so the gateway need not answer before the work is over.
    prefer: HTTP.waitToTheEnd,
  };
  if (values.describe) return [url, { method: "GET", headers, body: undefined }];
  const body = Buffer.from(stdin ?? "{}");
  return [url, { method: "POST", headers: { ...headers, "content-length": `${body.length}` }, body }];
}

const appliesEffects = ({ searchParams }: URL): boolean =>
  searchParams.has("expectPlan") && !searchParams.has("dryRun");

function noAnswer(url: URL, error: unknown): Failure {
  const { code, message } = rootCauseOf(error);
  const values = { gateway: url.origin, reason: excerpt(code ?? message) };
  const template = "The gateway at {gateway} did not answer: {reason}.";
  if (!appliesEffects(url) || neverConnected(error)) return refusal("UNAVAILABLE", template, { values });
  // Not the usual exit 3, which promises that nothing changed.
  return new Failure("UNAVAILABLE", { exit: EXIT.failed, retryable: true }, template, { values, hint: WORK_MAY_GO_ON });
}

export function overHttp(base: URL, token: string = process.env.SOBRE_TOKEN ?? ""): Launcher {
  return async (argv, request, output) => {
    const [url, init] = translate(base, argv, request, token);
    if (request.settings.signal?.aborted) throw cancellation();
    const connection = new AbortController();
    let held: { until: Promise<void>; release(): void } | undefined;
    let pauses = 0;

    async function read(): Promise<Exit | undefined> {
      let response: WireAnswer;
      try {
        response = await sendDirectly(url, { ...init, signal: connection.signal });
      } catch (error) {
        if (connection.signal.aborted) return undefined;
        throw noAnswer(url, error);
      }
      if (response.statusCode >= 300 && response.statusCode < 400) {
        response.body.destroy();
        throw noAnswer(url, new Error("unexpected redirect"));
      }
      try {
        for await (const chunk of response.body) {
          output.onStdout(chunk);
          if (pauses > 0) await held?.until;
        }
      } catch {
        // An answer that was cut short is judged as a process's would be.
      }
      const exitCode = response.headers[HTTP.exitCode];
      return exitCode === undefined ? undefined : { exitCode: Number(exitCode), signal: null };
    }

    /** A gateway lets an effect run on when its connection drops, as at a deadline, so a cancellation needs a request. */
    async function cancel(): Promise<void> {
      const stopsAnEffect = launched.running && appliesEffects(url) && request.settings.signal?.aborted;
      connection.abort();
      held?.release();
      if (!stopsAnEffect) return;
      await sendDirectly(url, { ...init, method: "DELETE", signal: AbortSignal.timeout(CANCEL_MS) }).then(
        (response) => response.body.destroy(),
        () => {},
      );
    }

    let cancelling: Promise<void> | undefined;
    const launched: Launched & { running: boolean } = {
      running: true,
      done: read().finally(() => {
        launched.running = false;
      }),
      pause() {
        if (pauses++ > 0 || connection.signal.aborted) return;
        let release = (): void => {};
        const until = new Promise<void>((resolve) => {
          release = resolve;
        });
        held = { until, release };
      },
      resume: () => --pauses === 0 && held?.release(),
      end: () => (cancelling ??= cancel()),
    };
    return launched;
  };
}

/**
 * A call with no operation id is given a new one. At a gateway, its work can outlast the call, so the caller is told
 * which id leads to it. A plan that waits for approval is found again by the same call on this connection.
 */
export function followingWork(send: Send): Send {
  const waiting = new Map<string, string>();
  return async (path, input, options, sink) => {
    const isUnnamed = options.operationId === undefined && !options.dryRun;
    const kept = isUnnamed && waiting.size > 0 ? waiting.get(digestJson([path, input])) : undefined;
    const result = await send(path, input, kept === undefined ? options : { ...options, operationId: kept }, sink);
    const { error, meta } = result;
    const isOver = !error?.retryable && error?.code !== "APPROVAL_DENIED";
    if (kept !== undefined && isOver) waiting.delete(digestJson([path, input]));
    if (!error || meta?.operationId === undefined) return result;
    if (error.code === "APPROVAL_PENDING" && isUnnamed) waiting.set(digestJson([path, input]), meta.operationId);
    if (error.code === "APPROVAL_PENDING") error.hint += ` Give it the operationId ${meta.operationId}.`;
    if (error.code === "TIMEOUT") error.hint ??= WORK_MAY_GO_ON;
    return result;
  };
}
