import { type Flag, type StandardFlag, standardFlagsOf } from "../../contract/flags.ts";
import type { Manifest } from "../../contract/manifest.ts";
import { visible } from "../../display/visible.ts";
import { spellingsOf, takenBy } from "../../flags/spellings.ts";
import { holdsMark } from "../../schema/marks.ts";
import { inputsOf, showsNegation, valueText, withMembers } from "../flags.ts";
import { allTopics, defaultOf, outline, type Topic } from "../outline.ts";

/** A shell's variables. Manifest text only ever stands in these, as quoted values; the code that reads them is fixed. */
export type Variables = Record<string, string[]>;

/**
 * What a flag or a positional takes is its kind: `switch` (no value), `file`, `other` (nothing to offer), or the
 * number of its list in `choices`. A flag whose value only ever follows `=` is a switch, and `--NAME=` has that kind.
 */
export interface CompletionTable {
  tool: string;
  /** The start of the script's function names. */
  prefix: string;
  /** The flags that every topic has, as `flags`, `flag_kinds` and `flag_notes`. */
  common: Variables;
  /**
   * By number, the tool first. `subcommands`, `targets` (topic numbers) and `subcommand_notes` run in parallel, as the
   * flag variables do. `slots` holds the positionals' kinds, and `rest` the kind of any after them.
   */
  topics: Variables[];
  choices: Variables[];
}

interface Offer {
  name: string;
  value: string;
  note: string | undefined;
}

/** A word with a control character cannot be typed, and a list of completions would print it raw. */
const isTypable = (word: string): boolean => word !== "" && visible(word) === word;

function inParallel(offers: Offer[], names: string, values: string, notes: string): Variables {
  const typable = offers.filter(({ name }) => isTypable(name));
  return {
    [names]: typable.map(({ name }) => name),
    [values]: typable.map(({ value }) => value),
    [notes]: typable.map(({ note = "" }) => visible(note)),
  };
}

const flagVariables = (offers: Offer[]): Variables => inParallel(offers, "flags", "flag_kinds", "flag_notes");

export function completionTable(manifest: Manifest): CompletionTable {
  const topics = allTopics(outline(manifest));
  const numbers = new Map(topics.map((topic, number) => [topic, `${number}`]));
  const lists = new Map<string, number>();

  function listed(choices: readonly unknown[]): string {
    const key = JSON.stringify(choices.map(valueText).filter(isTypable));
    if (!lists.has(key)) lists.set(key, lists.size);
    return `${lists.get(key)}`;
  }

  /** A command that marks its paths has said that its other texts are none. */
  function valueKind({ schema, root, literals, freeText }: Flag): string {
    if (schema["x-secret"] || schema["x-path"] || schema["x-command"]) return "file";
    if (literals.length > 0) return listed(literals);
    return freeText && !holdsMark(root, root, "x-path") ? "file" : "other";
  }

  function ownOffers(flag: Flag): Offer[] {
    const note = flag.schema.description;
    const takes = takenBy(flag);
    const kind = takes === "nothing" || takes === "joined value" ? "switch" : valueKind(flag);
    const offers = spellingsOf(flag).map((name) => ({ name, value: kind, note }));
    if (takes === "joined value") offers.push({ name: `--${flag.name}=`, value: valueKind(flag), note });
    if (showsNegation(flag)) offers.push({ name: `--no-${flag.name}`, value: "switch", note });
    return offers;
  }

  function standardOffers({ name, short, value, choices, summary }: StandardFlag): Offer[] {
    const kind = choices ? listed(choices) : value === "FILE" ? "file" : value ? "other" : "switch";
    return [...(short ? [`-${short}`] : []), `--${name}`].map((spelling) => ({
      name: spelling,
      value: kind,
      note: summary,
    }));
  }

  function variables(topic: Topic): Variables {
    const { children, command = defaultOf(topic) } = topic;
    const { positionals = [], flags = [] } = command ? inputsOf(command) : {};
    const standard = standardFlagsOf(command, manifest).filter(({ only }) => only);
    const subcommands = [...children].flatMap(([word, child]) =>
      [word, ...(child.command?.aliases ?? [])].map((name) => ({
        name,
        value: `${numbers.get(child)}`,
        note: child.summary,
      })),
    );
    const last = positionals.at(-1);
    return {
      ...inParallel(subcommands, "subcommands", "targets", "subcommand_notes"),
      ...flagVariables([
        ...flags.flatMap((flag) => withMembers(flag)).flatMap(ownOffers),
        ...standard.flatMap(standardOffers),
      ]),
      slots: positionals.map(valueKind),
      rest: [last?.repeatable ? valueKind(last) : "other"],
    };
  }

  return {
    tool: visible(manifest.name),
    prefix: `_sobre_${manifest.name.replace(/[^A-Za-z0-9]/g, (other) => `_${other.charCodeAt(0).toString(16)}`)}`,
    common: flagVariables(
      standardFlagsOf(undefined, manifest)
        .filter(({ only }) => !only)
        .flatMap(standardOffers),
    ),
    topics: topics.map(variables),
    choices: [...lists.keys()].map((key) => ({ values: JSON.parse(key) })),
  };
}
