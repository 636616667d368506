// A gateway's commands as a model sees them, whatever carries the calls: MCP or the AI SDK.
import { Failure } from "../../foundations/contract/failure.ts";
import { refusal } from "../client/errors.ts";
import { advised, type Vocabulary } from "../gateway/advice.ts";
import type { Desk } from "../gateway/desk.ts";
import type { Attendance, Order } from "../gateway/order.ts";
import { isAboutOperations } from "../gateway/own-keys.ts";
import { readArguments } from "./arguments.ts";
import { type Definition, definitionOf, type Listing, listingsOf, toolName } from "./catalog.ts";
import { Discovery } from "./discovery.ts";
import { Replies, type Reply, type ReplyOptions } from "./replies.ts";
import { argumentName, controlsOf } from "./schemas.ts";
import { named } from "./text.ts";

export interface ToolboxOptions extends ReplyOptions {
  /** Whether each command is a tool, or is found by a search. The default is `search` past 16 commands. */
  discovery?: "direct" | "search" | undefined;
}

export type Caller = Attendance & Pick<Order, "person">;

const MOST_DIRECT_COMMANDS = 16;

const OF_MODELS: Vocabulary = {
  controlsOf: (command) => Object.keys(controlsOf(command)),
  inputName: argumentName,
  commandName: ({ operation }) => toolName(operation),
};

export class Toolbox {
  readonly name: string;
  readonly desk: Desk;
  readonly #listings: Map<string, Listing>;
  readonly #discovery: Discovery | undefined;
  readonly #replies: Replies;
  readonly #structured: boolean;
  #definitions: Definition[] | undefined;

  constructor(name: string, desk: Desk, options: ToolboxOptions) {
    this.name = name;
    this.desk = desk;
    this.#replies = new Replies(options);
    this.#structured = options.structured ?? false;
    this.#listings = listingsOf(desk);
    // Every tool with effects has the `operations` commands, so they say nothing of its size.
    const own = desk.offers.filter(({ command }) => !isAboutOperations(command));
    const searches = options.discovery ? options.discovery === "search" : own.length > MOST_DIRECT_COMMANDS;
    const hasSeveralTools = desk.offers.some(({ backend }) => backend.manifest.name !== name);
    if (searches) this.#discovery = new Discovery(name, [...this.#listings.values()], hasSeveralTools);
  }

  get definitions(): Definition[] {
    this.#definitions ??=
      this.#discovery?.definitions ?? [...this.#listings.values()].map((one) => definitionOf(one, this.#structured));
    return this.#definitions;
  }

  /** Gives nothing if there is no such tool. Every other mistake is a reply, which the model can learn from. */
  async call(name: string, given: unknown, caller: Caller): Promise<Reply | undefined> {
    let listing = this.#discovery ? undefined : this.#listings.get(name);
    try {
      const found = listing ? { listing, given } : this.#discovery?.resolve(name, given);
      if (!found) return await this.#refuseUnlisted(name);
      if ("text" in found) return this.#replies.saying(found.text);
      listing = found.listing;
      return await this.#run(listing, found.given, caller);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { operation = this.name, schemaVersion } = listing?.command ?? {};
      return this.#replies.to(await this.desk.refuse(error, operation, schemaVersion));
    }
  }

  /** How some long work stands now. */
  async lookUp(job: string): Promise<Reply | undefined> {
    const answer = await this.desk.lookUp(job);
    const offer = this.desk.offers.find(({ command }) => command.operation === answer?.operation);
    return answer && offer && this.#replies.to(advised(answer, this.desk, OF_MODELS), offer.command);
  }

  async #refuseUnlisted(name: string): Promise<undefined> {
    const known = this.desk.commands.find(({ command }) => toolName(command.operation) === name);
    const reason = refusal(known ? "NOT_ALLOWED" : "NOT_FOUND", `There is no tool ${named(name)}.`);
    await this.desk.refuse(reason, known?.command.operation ?? this.name);
    return undefined;
  }

  async #run(listing: Listing, given: unknown, caller: Caller): Promise<Reply> {
    const { offer, command } = listing;
    const { input, controls } = readArguments(listing, given);
    controls.cursor &&= this.#replies.cursorBehind(controls.cursor);
    controls.limit &&= Math.min(controls.limit, this.#replies.mostItems);
    const order: Order = Object.assign({ offer, input, controls, fromModel: true }, caller);
    for (;;) {
      const reply = this.#replies.to(advised(await this.desk.call(order), this.desk, OF_MODELS), command);
      if (!command.list) return reply;
      // The cursor of a page that was cut would skip the rest of it, so a shorter page is asked for instead.
      const kept = reply.cuts.filter((cut) => cut.path === "data.items").map((cut) => cut.kept);
      const limit = Math.max(1, Math.floor(Math.min(...kept) * 0.95));
      if (!(limit < (controls.limit ?? Infinity))) return reply;
      controls.limit = limit;
    }
  }
}
