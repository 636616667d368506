// Search, then describe: a large tool offers four small tools in place of one for each command.
import { failure } from "../../foundations/contract/failure.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { readObject } from "./arguments.ts";
import { annotationsOf, type Definition, descriptionOf, type Listing, toolName } from "./catalog.ts";
import { demand } from "./demand.ts";
import { asMeant } from "./habits.ts";
import type { ObjectSchema } from "./schemas.ts";
import { schemaText, typeText } from "./signature.ts";
import { authored, named } from "./text.ts";

const MATCHES_A_PAGE = 5;
const NAMES_A_PAGE = 40;
const MANY = 100;

const objectOf = (properties: ObjectSchema["properties"], required?: string[]): ObjectSchema => ({
  type: "object",
  properties,
  ...(required && { required }),
});
const string = { type: "string" };
const SEARCH = objectOf({ query: string, offset: { type: "integer" } });
const DESCRIBE = objectOf({ command: string }, ["command"]);
const CALL = objectOf({ command: string, input: { type: "object" } }, ["command"]);

const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];
/** Near enough for plurals and verb endings. */
const alike = (a: string, b: string): boolean =>
  a === b || (Math.min(a.length, b.length) > 2 && (a.startsWith(b) || b.startsWith(a)));

const effectOf = ({ command }: Listing): string => (command.effect === "read" ? "" : ` [${command.effect}]`);

/** What a model asked for through one of the four tools: a text, or a call. */
export type Discovered = { text: string } | { listing: Listing; given: unknown };

export class Discovery {
  readonly definitions: Definition[];
  readonly #listings: Listing[];
  readonly #titles: Map<Listing, string>;
  #index: { listing: Listing; title: string[]; summary: string[]; others: string[] }[] | undefined;
  readonly #byName: Map<string, Listing>;
  readonly #names: Record<"search" | "describe" | "read" | "effect", string>;

  /** Among several tools, a command's title starts with its tool's name. */
  constructor(serverName: string, listings: Listing[], hasSeveralTools: boolean) {
    const name = (role: string): string => toolName(`${serverName}_${role}`);
    this.#names = { search: name("search"), describe: name("describe"), read: name("read"), effect: name("change") };
    const pathOf = ({ offer, command: { path } }: Listing): string[] =>
      hasSeveralTools || path.length === 0 ? [offer.backend.manifest.name, ...path] : path;
    this.#listings = listings;
    this.#titles = new Map(listings.map((listing) => [listing, authored(pathOf(listing).join(" "))]));
    this.#byName = new Map();
    for (const [listing, title] of this.#titles) {
      for (const name of [listing.name, listing.command.operation, title]) this.#byName.set(name, listing);
    }

    const effects = listings.map(({ command }) => command.effect).filter((effect) => effect !== "read");
    const topics = authored([...new Set(listings.map((listing) => pathOf(listing)[0]))].join(", "), 300);
    const define = (name: string, description: string, inputSchema: ObjectSchema): Definition => ({
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: true },
    });
    this.definitions = [
      define(
        this.#names.search,
        `Find commands and their inputs, or list all with no query. Topics: ${topics}`,
        SEARCH,
      ),
      define(this.#names.describe, "Show a command's full input, output and errors.", DESCRIBE),
      define(this.#names.read, "Run a command that changes nothing.", CALL),
    ];
    if (effects.length > 0) {
      const description = "Run a write or destructive command. Unless approved, it only returns its plan.";
      this.definitions.push({ ...define(this.#names.effect, description, CALL), annotations: annotationsOf(effects) });
    }
  }

  /** Gives nothing for a name that is not one of these tools. */
  resolve(name: string, sent: unknown): Discovered | undefined {
    const definition = this.definitions.find((one) => one.name === name);
    if (!definition) return undefined;
    const given = asMeant(readObject(definition.inputSchema, sent), placeOf(definition.inputSchema)) as Record<
      string,
      unknown
    >;
    if (name === this.#names.search) return { text: this.#search(given) };

    const listing = typeof given.command === "string" ? this.#byName.get(given.command) : undefined;
    if (!listing) {
      const values = { name: named(given.command), search: this.#names.search };
      throw failure("INVALID_ARGUMENTS", "There is no command {name}.", { values, hint: "Find one with {search}." });
    }
    if (name === this.#names.describe) return { text: describe(listing, this.#titles.get(listing) as string) };
    // A host may run a read-only tool without asking, so that one must never reach an effect.
    if (name === this.#names.read && listing.command.effect !== "read") {
      const values = { name: named(given.command), tool: this.#names.effect };
      throw failure("INVALID_ARGUMENTS", "{name} has effects.", { values, hint: "Call it through {tool}." });
    }
    return { listing, given: given.input ?? {} };
  }

  #search({ query = "", offset = 0 }: Record<string, unknown>): string {
    demand(typeof query === "string", "query", "a string");
    demand(typeof offset === "number" && Number.isInteger(offset) && offset >= 0, "offset", "0 or more");
    const terms = [...new Set(wordsOf(query.slice(0, 500)))];
    const found = terms.length > 0 ? this.#ranked(terms) : this.#listings;
    const end = offset + (terms.length > 0 ? MATCHES_A_PAGE : NAMES_A_PAGE);
    const lines = found.slice(offset, end).map((listing) => {
      const input = terms.length > 0 ? ` ${authored(typeText(this.#ownInputs(listing), false), 600)}` : "";
      return `${this.#titles.get(listing)}${input}${effectOf(listing)}: ${authored(listing.command.summary, 160)}`;
    });
    if (found.length > end) lines.push(`${found.length - end} more from offset ${end}`);
    return lines.join("\n") || "Nothing matches. With no query, all commands are listed.";
  }

  /** Leaves out the options that nearly every command has, such as a profile. The describe tool shows them. */
  #ownInputs({ inputSchema }: Listing): ObjectSchema {
    const isCommon = (name: string): boolean =>
      this.#listings.length > MANY &&
      this.#listings.filter(({ command }) => command.input.properties?.[name]).length > 0.95 * this.#listings.length;
    const own = Object.entries(inputSchema.properties).filter(
      ([name]) => inputSchema.required?.includes(name) || !isCommon(name),
    );
    return { ...inputSchema, properties: Object.fromEntries(own) };
  }

  /** Rare words count for more, and so do the words of a command's name. Weak matches are dropped. */
  #ranked(terms: string[]): Listing[] {
    this.#index ??= this.#listings.map((listing) => {
      const { aliases = [], summary, description = "", input } = listing.command;
      const others = wordsOf([summary, description, ...Object.keys(input.properties ?? {})].join(" "));
      const title = wordsOf([this.#titles.get(listing), ...aliases].join(" "));
      return { listing, title, summary: wordsOf(summary), others };
    });
    const isAsked = (word: string): boolean => terms.some((term) => alike(word, term));
    const scored = this.#index.map(({ listing, summary }) => {
      // In a large tool many commands match every word, so prefer summaries with few other words.
      const closeness = 1 + summary.filter(isAsked).length / Math.max(1, summary.length);
      return { listing, closeness, score: 0 };
    });
    for (const term of terms) {
      const matches = (word: string): boolean => alike(word, term);
      const weights = this.#index.map(({ title, others }) => (title.some(matches) ? 2 : Number(others.some(matches))));
      const rarity = Math.log(1 + scored.length / Math.max(1, weights.filter(Boolean).length));
      for (const [index, one] of scored.entries()) one.score += (weights[index] as number) * rarity;
    }
    // Closeness only orders the matches, or one terse summary would make every other match look weak.
    const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
    return scored
      .filter(({ score }) => score > best / 2)
      .sort((a, b) => b.score * b.closeness - a.score * a.closeness)
      .map(({ listing }) => listing);
  }
}

function describe(listing: Listing, title: string): string {
  const { output, errors } = listing.command;
  const codes = Object.entries(errors).map(
    ([code, { retryable }]) => authored(code) + (retryable ? " (retryable)" : ""),
  );
  return [
    `${title}${effectOf(listing)}: ${descriptionOf(listing)}`,
    `input: ${schemaText(listing.inputSchema)}`,
    `data: ${schemaText(output)}`,
    ...(codes.length > 0 ? [`errors: ${codes.join(", ")}`] : []),
  ].join("\n");
}
