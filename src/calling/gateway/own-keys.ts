// Gives a caller operation ids of its own: in the tool's journal, each one starts with the caller's name.
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { refusal } from "../client/errors.ts";
import type { EventSink } from "../client/events.ts";
import type { JobEvent, Result } from "../client/types.ts";
import type { Backend } from "./backend.ts";

export const isAboutOperations = ({ path }: Pick<CommandManifest, "path">): boolean => path[0] === "operations";

/** The other `operations` commands, such as `prune`, would reach every caller's operations. */
export const keepsToOwnKeys = (command: CommandManifest): boolean =>
  !isAboutOperations(command) || command.path[1] === "list" || command.input.required?.includes("id") === true;

export const ownKeyOf = (id: string, caller: string): string =>
  id.startsWith(`${caller}/`) ? id.slice(caller.length + 1) : id;

/** A tool's advice names an operation as its journal does, and a caller who followed it would find nothing. */
function respell({ error, meta }: Result, stored: string, own: string): void {
  if (error) error.message = error.message.replaceAll(stored, () => own);
  // The command line that settles a step is for the operator, who finds the operation only under its whole id.
  if (error?.code === "OPERATION_IN_DOUBT") return;
  if (meta?.suggestions)
    meta.suggestions = meta.suggestions.map((words) => words.map((word) => (word === stored ? own : word)));
  if (error?.hint) error.hint = error.hint.replaceAll(stored, () => own);
}

export function withOwnKeys(backend: Backend, caller: string): Backend {
  const prefix = `${caller}/`;
  const longest = LIMITS.operationIdLength - prefix.length;
  const isOwn = (id: unknown): id is string => typeof id === "string" && id.startsWith(prefix);
  const bare = <Holder>(holder: Holder, key: string): Holder =>
    isObject(holder) && isOwn(holder[key]) ? { ...holder, [key]: holder[key].slice(prefix.length) } : holder;
  const ownItems = (items: unknown[]): unknown[] =>
    items.filter((item) => isObject(item) && isOwn(item.id)).map((item) => bare(item, "id"));

  const send: Backend["send"] = async (path, given, options, sink) => {
    const isAbout = isAboutOperations({ path: [...path] });
    const isList = isAbout && path[1] === "list";
    if (isAbout && !isList && typeof given.id !== "string") throw refusal("INVALID_ARGUMENTS", "id must be a string.");
    const input = isAbout && !isList ? { ...given, id: prefix + given.id } : given;
    if ((options.operationId?.length ?? 0) > longest) {
      throw refusal("INVALID_ARGUMENTS", "An operation id can have at most {longest} characters.", {
        values: { longest },
      });
    }
    const operationId = options.operationId === undefined ? undefined : prefix + options.operationId;
    const ownEvents = (event: JobEvent): JobEvent[] => {
      if (event.type !== "item" || !isList) return [bare(event, "operationId")];
      return ownItems([event.data]).map((data) => ({ ...event, data }));
    };
    const ownSink: EventSink | undefined = sink && ((events, bytes) => sink(events.flatMap(ownEvents), bytes));
    const result = await backend.send(path, input, Object.assign({}, options, { operationId, caller }), ownSink);
    if (result.meta) result.meta = bare(result.meta, "operationId");
    const key = isAbout && !isList ? `${input.id}` : operationId;
    if (key !== undefined) respell(result, key, key.slice(prefix.length));
    if (!isAbout || !isObject(result.data)) return result;
    const { items } = result.data;
    result.data = isList && Array.isArray(items) ? { items: ownItems(items) } : bare(result.data, "id");
    return result;
  };
  return { ...backend, send };
}
