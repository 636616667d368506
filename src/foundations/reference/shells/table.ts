import { type Flag, STANDARD_FLAGS, type StandardFlag, standardFlagsOf } from "../../contract/flags.ts";
import type { Manifest } from "../../contract/manifest.ts";
import { visible } from "../../display/visible.ts";
import { inputsOf, spellings, valueText } from "../flags.ts";
import { allTopics, outline, type Topic } from "../outline.ts";

/** A shell's variables. Manifest text only ever stands in these, as quoted values; the code that reads them is fixed. */
export type Variables = Record<string, string[]>;

/**
 * What a flag or a positional takes is its kind: `switch` (no value), `file`, `other` (nothing to offer), or the
 * number of its list in `choices`.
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

  function kindOf({ schema, toggle, choices, types }: Flag): string {
    if (schema["x-secret"]) return "file";
    if (toggle) return "switch";
    if (choices) return listed(choices);
    return types.length === 0 || types.includes("string") ? "file" : "other";
  }

  function ownOffers(flag: Flag): Offer[] {
    const negated = flag.toggle && flag.schema.default === true ? [`--no-${flag.name}`] : [];
    return [...spellings(flag), ...negated].map((name) => ({
      name,
      value: kindOf(flag),
      note: flag.schema.description,
    }));
  }

  function standardOffers({ name, short, value, choices, summary }: StandardFlag): Offer[] {
    const kind = choices ? listed(choices) : value === "FILE" ? "file" : value ? "other" : "switch";
    return [...(short ? [`-${short}`] : []), `--${name}`].map((spelling) => ({
      name: spelling,
      value: kind,
      note: summary,
    }));
  }

  function variables({ command, children }: Topic): Variables {
    const { positionals = [], flags = [] } = command ? inputsOf(command) : {};
    const standard = standardFlagsOf(command, manifest.config !== undefined).filter(({ only }) => only);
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
      ...flagVariables([...flags.flatMap(ownOffers), ...standard.flatMap(standardOffers)]),
      slots: positionals.map(kindOf),
      rest: [last?.repeated ? kindOf(last) : "other"],
    };
  }

  return {
    tool: visible(manifest.name),
    prefix: `_sobre_${manifest.name.replace(/[^A-Za-z0-9]/g, (other) => `_${other.charCodeAt(0).toString(16)}`)}`,
    common: flagVariables(STANDARD_FLAGS.filter(({ only }) => !only).flatMap(standardOffers)),
    topics: topics.map(variables),
    choices: [...lists.keys()].map((key) => ({ values: JSON.parse(key) })),
  };
}
