import { type Flag, flagName, flagsOf, type StandardFlag } from "../contract/flags.ts";
import type { CommandManifest } from "../contract/manifest.ts";
import type { Entry, Translate } from "./page.ts";

/** A value as it is typed on a command line. */
export const valueText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** A command's inputs, split by how they are given. Hidden flags are left out. */
export function inputsOf(command: CommandManifest): { positionals: Flag[]; flags: Flag[] } {
  // On a command line, a missing switch is off and a missing list is empty.
  const all = flagsOf(command.input).map((flag) =>
    flag.toggle || (flag.repeated && !flag.schema.minItems) ? { ...flag, required: false } : flag,
  );
  const names = command.positional ?? [];
  return {
    positionals: names.flatMap((name) => all.filter((flag) => flag.property === name)),
    flags: all.filter((flag) => !names.includes(flag.property) && !flag.schema["x-hidden"]),
  };
}

/** Every way to write a flag, the shortest first. */
export function spellings({ name, schema }: Flag): string[] {
  if (schema["x-secret"]) return [`--${name}-file`];
  const short = schema["x-short"];
  return [...(short ? [`-${short}`] : []), ...[name, ...(schema["x-aliases"] ?? [])].map((long) => `--${long}`)];
}

function placeholder({ schema, types, choices }: Flag): string {
  if (schema["x-secret"]) return "FILE";
  if (choices) return "CHOICE";
  const names: Record<string, string> = {
    string: "TEXT",
    integer: "N",
    number: "NUMBER",
    object: "JSON",
    array: "JSON",
  };
  return (types.length === 1 && names[types[0] as string]) || "VALUE";
}

/** Another program's command line, which follows `--`. */
export const isCommandLine = ({ schema }: Flag): boolean => schema["x-command"] === true;

export function positionalTerm(flag: Flag): string {
  const term = `${isCommandLine(flag) ? "-- " : ""}${flag.name.toUpperCase()}${flag.repeated ? "..." : ""}`;
  return flag.required ? term : `[${term}]`;
}

/** The flag with its value, as in a usage line. */
export function flagUsage(flag: Flag): string {
  const name = `--${flag.name}${flag.schema["x-secret"] ? "-file" : ""}`;
  return flag.toggle ? name : `${name} ${placeholder(flag)}`;
}

function flagTerm(flag: Flag): string {
  const names = spellings(flag).join(", ");
  if (!flag.toggle) return `${names} ${placeholder(flag)}`;
  return flag.schema.default === true ? `${names}, --no-${flag.name}` : names;
}

function rangeNote({ schema: { minimum, maximum } }: Flag, t: Translate): string | false {
  // Schema libraries bound every integer by the safe range, which tells a reader nothing.
  const [min, max] = [minimum, maximum].map((bound) =>
    typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  if (min === undefined) return max !== undefined && t("at most {max}", { max });
  return max === undefined ? t("at least {min}", { min }) : t("from {min} to {max}", { min, max });
}

export function inputEntry(flag: Flag, positional: boolean, t: Translate): Entry {
  const { schema } = flag;
  const named = (properties: string[]): string => properties.map((property) => `--${flagName(property)}`).join(", ");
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
    flag.repeated && !positional && t("repeatable"),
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

export function standardEntry({ name, short, value, choices, summary }: StandardFlag, t: Translate): Entry {
  return {
    term: `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`,
    text: t(summary),
    notes: choices ? [choices.join(", ")] : [],
  };
}
