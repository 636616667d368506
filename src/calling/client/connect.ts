import { refusal } from "./errors.ts";
import { RunningJob } from "./job.ts";
import { readManifest } from "./manifest.ts";
import { withMethods, withMethodsForAnyPath } from "./methods.ts";
import { checkOptions } from "./options.ts";
import { refused } from "./results.ts";
import { type Send, sender, unsent } from "./send.ts";
import type { AnyCommands, Calls, Connection, ConnectOptions } from "./types.ts";

const madeWith = new WeakMap<Calls["call"], ConnectOptions>();

/** The options that a connection was made with. */
export const defaultsOf = ({ call }: Pick<Calls, "call">): ConnectOptions => madeWith.get(call) ?? {};

function callsOf(unchecked: Send, defaults: ConnectOptions): Calls {
  const send: Send = async (path, input, options, sink) => {
    checkOptions("call", options);
    return unchecked(path, input, options, sink);
  };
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

/** Reads the manifest of a tool, given its command line or its URL at a gateway, and gives a method for each command. */
export async function connect<Commands = AnyCommands>(
  tool: readonly string[] | string | URL,
  options: ConnectOptions = {},
): Promise<Connection<Commands>> {
  checkOptions("connect", options);
  const isUrl = tool instanceof URL || (typeof tool === "string" && /^https?:\/\//i.test(tool));
  const argv = isUrl ? ["gateway"] : (tool as readonly string[]);
  const remote = isUrl ? await import("./remote.ts") : undefined;
  const launch = remote?.overHttp(new URL(tool as string | URL), options.token);
  const described = await readManifest(argv, options, launch);
  if (!described.ok) {
    const fail: Send = (_path, _input, { audit = options.audit }) =>
      unsent({ ...structuredClone(described), data: null }, audit);
    const calls = callsOf(fail, options);
    const members = { ...calls, ok: false, error: described.error, manifest: undefined };
    return withMethodsForAnyPath(members) as Connection<Commands>;
  }
  const manifest = described.data;
  const paths = manifest.commands.map((command) => command.path);
  // The calls keep their own copy: a change to the exposed manifest cannot turn an effect into a read.
  const send = sender({ argv: [...argv], manifest: structuredClone(manifest), launch }, options);
  const calls = callsOf(remote?.followingWork(send) ?? send, options);
  madeWith.set(calls.call, options);
  return withMethods({ ...calls, ok: true, error: null, manifest }, paths) as Connection<Commands>;
}
