import { isList } from "../../foundations/contract/list.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { audited } from "./audit.ts";
import { callCommand } from "./call.ts";
import { readDocument } from "./document.ts";
import { refusal } from "./errors.ts";
import { readEvents, type Sink } from "./events.ts";
import { RunningJob } from "./job.ts";
import { readManifest } from "./manifest.ts";
import { withMethods, withMethodsForAnyPath } from "./methods.ts";
import { checkOptions } from "./options.ts";
import { excerpt, refused } from "./results.ts";
import type { AnyCommands, CallOptions, Calls, Connection, ConnectOptions, Input, Result } from "./types.ts";

/** With a sink, the events go there. Without one, only the result is wanted. */
type Send = (path: readonly string[], input: Input, options: CallOptions, sink?: Sink) => Promise<Result>;

function merged(defaults: ConnectOptions, options: CallOptions): CallOptions {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given), env: { ...defaults.env, ...options.env } };
}

/** Records a call that reached no command. With no schema to mark its secrets, its input is left out. */
function unsent(result: Result, audit: string | undefined): Promise<Result> {
  return audited(audit, { operation: result.operation, input: null, approval: "not-asked" }, async () => result);
}

function sender(argv: readonly string[], manifest: Manifest, defaults: ConnectOptions): Send {
  const commands = new Map(manifest.commands.map((command) => [JSON.stringify(command.path), command]));
  const versions = new Map(Object.entries(defaults.versions ?? {}));
  return async (path, input, given, sink) => {
    checkOptions("call", given);
    const command = commands.get(JSON.stringify(path));
    if (!command) {
      const values = { command: excerpt(path.join(" ")) };
      const failure = refusal("INVALID_ARGUMENTS", "The tool has no command {command}.", { values });
      return unsent(refused(failure, manifest.name), given.audit ?? defaults.audit);
    }
    const options = merged({ ...defaults, schemaVersion: versions.get(path.join(" ")) } as CallOptions, given);
    const target = { argv, manifest, command };
    // Progress comes only with events, and a list's events are all of its items rather than one page.
    if (!sink && (!options.onProgress || command.list)) return callCommand(target, input, options, readDocument);
    const watch: Sink = (events, bytes) => {
      const { onProgress } = options;
      if (onProgress)
        for (const event of events) if (event.type === "progress") onProgress(event.completed, event.total);
      return sink?.(events, bytes);
    };
    return callCommand(target, input, options, (attempt) => readEvents(attempt, watch));
  };
}

function callsOf(send: Send, defaults: ConnectOptions): Calls {
  return {
    call: (path, input = {}, options = {}) => send(path, input, options),
    stream: (path, input = {}, options = {}) =>
      new RunningJob(
        (sink, signal) => send(path, input, { ...options, signal, retries: 0 }, sink),
        options.signal ?? defaults.signal,
      ),
    async *pages(path, input = {}, options = {}) {
      const seen = new Set<string>();
      for (let { cursor } = options; ; ) {
        const page = await send(path, input, { ...options, cursor });
        cursor = page.meta?.nextCursor;
        const isUsable = page.ok || page.error.code === "PARTIAL_RESULT";
        yield page;
        if (cursor === undefined || !isUsable) return;
        if (seen.has(cursor)) {
          yield refused(refusal("CONTRACT_VIOLATION", "The tool gave the same cursor twice."), page.operation);
          return;
        }
        seen.add(cursor);
      }
    },
  };
}

/** Reads a tool's manifest, and gives one method for each of its commands. */
export async function connect<Commands = AnyCommands>(
  argv: readonly string[],
  options: ConnectOptions = {},
): Promise<Connection<Commands>> {
  checkOptions("connect", options);
  const described = await readManifest(argv, options);
  if (!described.ok) {
    const fail: Send = (_path, _input, { audit = options.audit }) =>
      unsent({ ...structuredClone(described), data: null }, audit);
    const calls = callsOf(fail, options);
    const members = { ...calls, ok: false, error: described.error, manifest: undefined };
    return withMethodsForAnyPath(members) as Connection<Commands>;
  }
  const manifest = described.data;
  // Whoever offers these commands to a model pages the ones that say `list`.
  for (const command of manifest.commands.filter(isList)) command.list = true;
  const paths = manifest.commands.map((command) => command.path);
  // The calls keep their own copy: a change to the exposed manifest cannot turn an effect into a read.
  const calls = callsOf(sender([...argv], structuredClone(manifest), options), options);
  return withMethods({ ...calls, ok: true, error: null, manifest }, paths) as Connection<Commands>;
}
