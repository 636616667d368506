// A tool as a model sees it, whatever carries the calls: MCP or the AI SDK.
import type { Envelope, Truncation } from "../../foundations/contract/envelope.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { head } from "../evidence/select.ts";
import { type EvidenceOptions, toEvidence } from "../evidence/to-evidence.ts";
import { readArguments } from "./arguments.ts";
import { type Backend, type BackendOptions, envelopeOf, failedWith } from "./backend.ts";
import { boundedEnvelope } from "./bounded-envelope.ts";
import { type Definition, definitionOf, type Entry, entriesOf } from "./catalog.ts";
import { Discovery } from "./discovery.ts";
import { callEffect } from "./effects.ts";
import { Intents } from "./retries.ts";

export interface ToolboxOptions extends Pick<EvidenceOptions, "secrets" | "keepPaths"> {
  /** Operations, such as `backup.create`, whose plans need nobody's approval. */
  allow?: readonly string[] | undefined;
  /** Whether each command is a tool, or is found by a search. The default is `search` past 16 commands. */
  discovery?: "direct" | "search" | undefined;
  /** The budget for each result's evidence: 8192 by default, and at least 1024. */
  maxBytes?: number | undefined;
}

export interface Reply {
  text: string;
  /** Absent from the answers of search and describe. */
  envelope?: Envelope;
}

export type Caller = Pick<BackendOptions, "signal" | "onProgress" | "approve">;

const MOST_DIRECT_COMMANDS = 16;
const LEAST_BYTES = 1024;
/** JSON repeats what evidence states once, so it gets more room for about the same content. */
const JSON_ROOM = 2;

export class Toolbox {
  readonly #backend: Backend;
  readonly #entries: Map<string, Entry>;
  readonly #discovery: Discovery | undefined;
  readonly #evidence: EvidenceOptions & { maxBytes: number };
  readonly #intents = new Intents();
  #definitions: Definition[] | undefined;

  constructor(backend: Backend, { allow = [], discovery, maxBytes = 8192, secrets, keepPaths }: ToolboxOptions) {
    if (!(maxBytes >= LEAST_BYTES && Number.isSafeInteger(maxBytes))) {
      throw failure("INVALID_ARGUMENTS", "The budget for a result must be a size of at least 1024 bytes.");
    }
    this.#backend = backend;
    this.#entries = entriesOf(backend.manifest, allow);
    this.#evidence = { maxBytes, secrets, keepPaths };
    const searches = discovery ? discovery === "search" : this.#entries.size > MOST_DIRECT_COMMANDS;
    if (searches) this.#discovery = new Discovery(backend.manifest, [...this.#entries.values()]);
  }

  get definitions(): Definition[] {
    this.#definitions ??= this.#discovery?.definitions ?? [...this.#entries.values()].map(definitionOf);
    return this.#definitions;
  }

  /** Gives nothing if there is no such tool. Every other mistake is a reply, which the model can learn from. */
  async call(name: string, given: unknown, caller: Caller): Promise<Reply | undefined> {
    let entry = this.#discovery ? undefined : this.#entries.get(name);
    try {
      const found = entry ? { entry, given } : this.#discovery?.resolve(name, given);
      if (!found || "text" in found) return found && { text: this.#within(found.text) };
      entry = found.entry;
      return await this.#run(entry, found.given, caller);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { operation = this.#backend.manifest.name, schemaVersion } = entry?.command ?? {};
      return this.#reply(failedWith(error, operation, schemaVersion), {});
    }
  }

  async #run(entry: Entry, given: unknown, caller: Caller): Promise<Reply> {
    const { path, effect, list, output } = entry.command;
    const { input, controls } = readArguments(entry, given);
    const options: BackendOptions = Object.assign(controls, caller);
    if (effect !== "read")
      return this.#reply(await callEffect(this.#backend, this.#intents, entry, input, options), output);
    for (;;) {
      const reply = this.#reply(await this.#backend.call(path, input, options), output);
      if (!list) return reply;
      // The cursor of a page that was cut would skip the rest of it, so a shorter page is asked for instead.
      const kept = reply.cuts.filter((cut) => cut.path === "data.items").map((cut) => cut.kept);
      const limit = Math.max(1, Math.floor(Math.min(...kept) * 0.95));
      if (!(limit < (options.limit ?? Infinity))) return reply;
      options.limit = limit;
    }
  }

  #reply(result: Envelope, schema: JsonSchema): Reply & { cuts: Truncation[] } {
    const whole = envelopeOf(result);
    const { maxBytes, secrets, keepPaths } = this.#evidence;
    const { text, cuts } = toEvidence(whole, { maxBytes, secrets, keepPaths, schema });
    const envelope = boundedEnvelope(whole, schema, maxBytes * JSON_ROOM);
    return { text, envelope, cuts: envelope === whole ? cuts : [...cuts, ...(envelope.meta?.truncated ?? [])] };
  }

  #within(text: string): string {
    const room = this.#evidence.maxBytes * JSON_ROOM;
    if (Buffer.byteLength(text) <= room) return text;
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(room - 64));
    return `${head(text, read)}\n(cut from ${text.length} characters)`;
  }
}
