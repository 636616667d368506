import type { Flag, StandardFlag } from "../contract/flags.ts";
import type { CommandManifest } from "../contract/manifest.ts";
import { flagsOf, longName } from "../flags/model.ts";
import {
  entryOf,
  membersOf,
  negationOf,
  spellingsOf,
  type Takes,
  takenBy,
  valueWhenAbsent,
} from "../flags/spellings.ts";
import type { TermEntry, Translate } from "./page.ts";

/** A value as it is typed on a command line. */
export const valueText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** A command's inputs, split by how they are given. Hidden flags are left out. */
export function inputsOf(command: CommandManifest): { positionals: Flag[]; flags: Flag[] } {
  const all = flagsOf(command.input).map((flag) =>
    valueWhenAbsent(flag) === undefined ? flag : { ...flag, required: false },
  );
  const names = command.positional ?? [];
  return {
    positionals: names.flatMap((name) => all.filter((flag) => flag.property === name)),
    flags: all.filter((flag) => !names.includes(flag.property) && !flag.schema["x-hidden"]),
  };
}

/** The form of a map's entries, if the flag takes them. */
export const pairUsage = (flag: Flag): string | undefined =>
  flag.types.length === 1 && entryOf(flag) ? `KEY${flag.schema["x-separator"] ?? "="}VALUE` : undefined;

function placeholder(flag: Flag): string {
  const { schema, types, choices } = flag;
  if (schema["x-secret"]) return "FILE";
  if (choices) return "CHOICE";
  if (schema["x-path"]) return "PATH";
  const names: Record<string, string> = {
    string: "TEXT",
    integer: "N",
    number: "NUMBER",
    object: "JSON",
    array: "JSON",
  };
  return pairUsage(flag) || (types.length === 1 && names[types[0] as string]) || "VALUE";
}

/** Another program's command line, which follows `--`. */
export const isCommandLine = ({ schema }: Flag): boolean => schema["x-command"] === true;

export function positionalTerm(flag: Flag): string {
  const term = `${isCommandLine(flag) ? "-- " : ""}${flag.name.toUpperCase()}${flag.repeatable ? "..." : ""}`;
  return flag.required ? term : `[${term}]`;
}

/** What follows a flag's name in a usage line. `value` stands for one value. */
export function valueUsage(flag: Flag, value: string = placeholder(flag)): string {
  const forms: Record<Takes, string> = {
    nothing: "",
    value: ` ${value}`,
    "optional value": ` [${value}]`,
    "joined value": `[=${value}]`,
    values: ` ${value}...`,
  };
  return forms[takenBy(flag)];
}

/** The flag with its value, as in a usage line. */
export const flagUsage = (flag: Flag): string =>
  `--${flag.name}${flag.schema["x-secret"] ? "-file" : ""}${valueUsage(flag)}`;

/** `--no-NAME` is worth showing where leaving the flag out would not say the same. */
export function showsNegation(flag: Flag): boolean {
  const negation = negationOf(flag);
  const fallback = flag.schema.default;
  if (negation === undefined) return false;
  if (fallback !== undefined) return JSON.stringify(fallback) !== JSON.stringify(negation);
  return negation === null || takenBy(flag) === "optional value";
}

/** A flag and the dotted flags of its members. Members that nest deeper are left to the schema. */
export function withMembers(flag: Flag, depth = 3): Flag[] {
  const members = depth > 0 ? membersOf(flag) : [];
  const dotted = members.map((member) => ({ ...member, name: `${flag.name}.${member.name}` }));
  return [flag, ...dotted.flatMap((member) => withMembers(member, depth - 1))];
}

function flagTerm(flag: Flag): string {
  return `${spellingsOf(flag).join(", ")}${valueUsage(flag)}${showsNegation(flag) ? `, --no-${flag.name}` : ""}`;
}

function rangeNote({ schema: { minimum, maximum } }: Flag, t: Translate): string | false {
  // Schema libraries bound every integer by the safe range, which tells a reader nothing.
  const [min, max] = [minimum, maximum].map((bound) =>
    typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  if (min === undefined) return max !== undefined && t("at most {max}", { max });
  return max === undefined ? t("at least {min}", { min }) : t("from {min} to {max}", { min, max });
}

export function inputEntry(flag: Flag, positional: boolean, t: Translate): TermEntry {
  const { schema } = flag;
  const named = (properties: string[]): string =>
    properties.map((property) => `--${longName(property, flag.root.properties?.[property])}`).join(", ");
  const fallback = schema["x-secret"] || (flag.toggle && !schema.default) ? undefined : schema.default;
  const defaults = fallback === undefined || fallback === null ? [] : flag.repeated ? [fallback].flat() : [fallback];
  const deprecation = schema["x-deprecation"];
  const notes = [
    deprecation ? t("deprecated: {advice}", { advice: t(deprecation) }) : schema.deprecated && t("deprecated"),
    flag.required && !positional && t("required"),
    schema["x-secret"] && t("secret"),
    !schema["x-secret"] &&
      flag.choices?.length &&
      t("one of: {choices}", { choices: flag.choices.map(valueText).join(", ") }),
    rangeNote(flag, t),
    (flag.repeatable || schema["x-count"] || pairUsage(flag)) && !positional && t("repeatable"),
    flag.repeatable && schema["x-separator"] && t('separated by "{separator}"', { separator: schema["x-separator"] }),
    schema["x-implied"] !== undefined && t("alone: {value}", { value: valueText(schema["x-implied"]) }),
    defaults.length > 0 &&
      t("default: {value}", { value: defaults.map((value) => valueText(value) || '""').join(", ") }),
    schema["x-env"] && t("env: {name}", { name: schema["x-env"] }),
    schema["x-needs"]?.length && t("needs {flags}", { flags: named(schema["x-needs"]) }),
    schema["x-conflicts"]?.length && t("not with {flags}", { flags: named(schema["x-conflicts"]) }),
  ];
  return {
    term: positional ? positionalTerm({ ...flag, required: true }) : flagTerm(flag),
    text: schema.description ? t(schema.description) : "",
    notes: notes.filter((note) => typeof note === "string"),
  };
}

export function standardEntry({ name, short, value, choices, summary }: StandardFlag, t: Translate): TermEntry {
  return {
    term: `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
    text: t(summary),
    notes: choices ? [choices.join(", ")] : [],
  };
}
