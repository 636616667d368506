import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { audited } from "./audit.ts";
import { callCommand } from "./call.ts";
import type { Link, Target } from "./command.ts";
import { readDocument } from "./document.ts";
import { declaredVariables } from "./environment.ts";
import { refusal } from "./errors.ts";
import { type EventSink, readEvents } from "./events.ts";
import { Cursors } from "./harmless.ts";
import { ReadAhead } from "./read-ahead.ts";
import { excerpt, refused } from "./results.ts";
import type { ExchangeReader } from "./retry.ts";
import type { CallOptions, ConnectOptions, Input, Result } from "./types.ts";

/** Calls a command. With a sink, the events go there. Without one, only the result is wanted. */
export type Send = (path: readonly string[], input: Input, options: CallOptions, sink?: EventSink) => Promise<Result>;

function merged(defaults: CallOptions, given: CallOptions): CallOptions {
  const options: Record<string, unknown> = Object.assign({}, defaults as object as Input);
  for (const name of Object.keys(given) as (keyof CallOptions)[]) {
    if (given[name] !== undefined) options[name] = given[name];
  }
  if (defaults.env && given.env) options.env = { ...defaults.env, ...given.env };
  return options;
}

/** Records a call that reached no command. With no schema to mark its secrets, its input is left out. */
export function unsent(result: Result, audit: string | undefined): Promise<Result> {
  return audited(audit, { operation: result.operation, input: null, approval: "not-asked" }, async () => result);
}

function readerFor({ list }: CommandManifest, { onProgress }: CallOptions, sink?: EventSink): ExchangeReader {
  // Progress comes only with events, and a list's events are all of its items rather than one page.
  if (!sink && (!onProgress || list)) return readDocument;
  return (exchange) =>
    readEvents(exchange, (events, bytes) => {
      if (onProgress) {
        for (const event of events) if (event.type === "progress") onProgress(event.completed, event.total);
      }
      return sink?.(events, bytes);
    });
}

export function sender(link: Link, defaults: ConnectOptions): Send {
  const { manifest } = link;
  const shared = {
    ...link,
    variables: declaredVariables(manifest),
    cursors: new Cursors(),
    readAhead: new ReadAhead(),
  };
  const commands = new Map(manifest.commands.map((command) => [JSON.stringify(command.path), command]));
  const versions = new Map(Object.entries(defaults.versions ?? {}));
  /** Keyed by the manifest's own path arrays. A server calls with those, and so saves turning each into text. */
  const targets = new Map<readonly string[], Target>();

  function targetAt(path: readonly string[]): Target | undefined {
    const command = commands.get(JSON.stringify(path));
    if (command && !targets.has(command.path)) targets.set(command.path, { ...shared, command });
    return command && targets.get(command.path);
  }

  return async (path, input, given, sink) => {
    const target = targets.get(path) ?? targetAt(path);
    if (!target) {
      const values = { command: excerpt(path.join(" ")) };
      const failure = refusal("INVALID_ARGUMENTS", "The tool has no command {command}.", { values });
      return unsent(refused(failure, manifest.name), given.audit ?? defaults.audit);
    }
    const options = merged(defaults, given);
    if (versions.size > 0) options.schemaVersion ??= versions.get(path.join(" "));
    const result = await callCommand(target, input, options, readerFor(target.command, options, sink));
    shared.cursors.remember(result.meta?.nextCursor);
    return result;
  };
}
