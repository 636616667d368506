// Runs a command line at a gateway, as one HTTP request.
import { parseArgs } from "node:util";
import { HTTP } from "../../foundations/contract/http.ts";
import type { Exit } from "../../foundations/process/child.ts";
import { refusal } from "./errors.ts";
import type { Launched, Launcher, LaunchSettings } from "./launch.ts";
import { cancellation, excerpt } from "./results.ts";

const CANCEL_MS = 5000;
const text = { type: "string" } as const;
const FLAGS = {
  describe: { type: "boolean" },
  "dry-run": { type: "boolean" },
  ...{ format: text, input: text, limit: text, cursor: text, fields: text },
  ...{ "schema-version": text, "expect-plan": text, "operation-id": text },
} as const;

function translate(base: URL, argv: readonly string[], { stdin }: LaunchSettings, token: string): [URL, RequestInit] {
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
  const body = values.describe ? undefined : ((stdin as string | undefined) ?? "{}");
  return [url, { method: values.describe ? "GET" : "POST", headers, body, redirect: "error" }];
}

export function overHttp(base: URL, token: string = process.env.SOBRE_TOKEN ?? ""): Launcher {
  return async (argv, request, output) => {
    const [url, init] = translate(base, argv, request, token);
    if (request.settings.signal?.aborted) throw cancellation();
    const connection = new AbortController();
    let held: { until: Promise<void>; release(): void } | undefined;
    let pauses = 0;

    async function read(): Promise<Exit | undefined> {
      let response: Response;
      try {
        response = await fetch(url, { ...init, signal: connection.signal });
      } catch (error) {
        if (connection.signal.aborted) return undefined;
        const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
        const values = { gateway: base.origin, reason: excerpt(code ?? message) };
        throw refusal("UNAVAILABLE", "The gateway at {gateway} did not answer: {reason}.", { values });
      }
      try {
        for await (const chunk of response.body ?? []) {
          output.onStdout(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
          if (pauses > 0) await held?.until;
        }
      } catch {
        // An answer that was cut short is judged as a process's would be.
      }
      const exitCode = response.headers.get(HTTP.exitCode);
      return exitCode === null ? undefined : { exitCode: Number(exitCode), signal: null };
    }

    /** A gateway lets an effect run on when its connection drops, so a cancellation has to be said. */
    async function cancel(): Promise<void> {
      const hadEffects = launched.running && url.searchParams.has("expectPlan") && !url.searchParams.has("dryRun");
      connection.abort();
      held?.release();
      if (!hadEffects) return;
      await fetch(url, { ...init, method: "DELETE", signal: AbortSignal.timeout(CANCEL_MS) }).then(
        (response) => response.body?.cancel(),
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
