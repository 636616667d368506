// The ways to write a command's flags. The parser, help, completions, the differ and the checker all ask here.
import { type Flag, type StandardFlag, standardFlagsOf, type ToolFlags } from "../contract/flags.ts";
import type { CommandManifest, JsonSchema } from "../contract/manifest.ts";
import { flagFor, flagsOf } from "./model.ts";

/** All the flags that one command line can have. */
export interface Grammar {
  own: readonly Flag[];
  standard: readonly StandardFlag[];
}

/** What one word, such as `--no-cache` or `--db.host`, sets. */
export interface Spelling {
  /** The input's flag, or the standard one. */
  owner: Flag;
  /** The owner, or the member of it that a dotted flag names. */
  flag: Flag;
  /** The keys that lead from the owner to that member. */
  keys: string[];
  role: "input" | "negation" | "secret file" | "standard";
}

/** What follows a flag. An optional value is left out before another flag; a joined one only ever follows `=`. */
export type Takes = "nothing" | "value" | "optional value" | "joined value" | "values";

type Shape = Pick<CommandManifest, "effect" | "input"> & Partial<CommandManifest>;

/**
 * A command that only reads accepts `--dry-run`, which changes nothing, unless it runs a command line that it is given.
 */
export const takesDryRun = ({ effect, input }: Shape): boolean =>
  effect !== "read" ||
  !flagsOf(input).some((flag) => flag.schema["x-command"] || spellingsOf(flag).includes("--dry-run"));

export function grammarOf(command: Shape | undefined, tool?: ToolFlags): Grammar {
  const own = flagsOf(command?.input ?? {});
  const standard = standardFlagsOf(command, tool);
  if (command?.effect !== "read" || !takesDryRun(command)) return { own, standard };
  const short = tool?.shortFlags?.["dry-run"];
  const isFree = !own.some(({ schema }) => schema["x-short"] === short);
  return { own, standard: [...standard, { name: "dry-run", short: isFree ? short : undefined, summary: "" }] };
}

/** Every way to write a flag, the shortest first. */
export function spellingsOf({ name, schema }: Flag): string[] {
  if (schema["x-secret"]) return [`--${name}-file`];
  const short = schema["x-short"];
  return [...(short ? [`-${short}`] : []), ...[name, ...(schema["x-aliases"] ?? [])].map((long) => `--${long}`)];
}

export function takenBy({ schema, toggle, types, repeatable }: Flag): Takes {
  if (schema["x-secret"]) return "value";
  if (toggle || schema["x-count"]) return "nothing";
  if (schema["x-implied"] !== undefined) return "joined value";
  if (schema["x-variadic"]) return "values";
  return types.includes("boolean") && !repeatable ? "optional value" : "value";
}

const objectsOf = ({ options, repeatable, schema }: Flag): JsonSchema[] =>
  repeatable || schema["x-secret"] ? [] : options.filter(({ type }) => [type].flat().includes("object"));

const either = (schemas: JsonSchema[]): JsonSchema =>
  schemas.length === 1 ? (schemas[0] as JsonSchema) : { anyOf: schemas };

/** The named members of an object, each of which has a dotted flag. */
export function membersOf(flag: Flag): Flag[] {
  const members = objectsOf(flag).flatMap(({ properties }) => Object.entries(properties ?? {}));
  return [...new Set(members.map(([key]) => key))].map((key) => {
    const schemas = members.flatMap<JsonSchema>(([other, schema]) => (other === key ? schema : []));
    return flagFor(key, either(schemas), flag.root);
  });
}

/** How the values of a map are read, if the flag takes keys of the user's choice. */
export function entryOf(flag: Flag, key = ""): Flag | undefined {
  const schemas = objectsOf(flag).flatMap<JsonSchema>(({ properties, additionalProperties: others = !properties }) =>
    others === true ? {} : others || [],
  );
  return schemas.length > 0 ? flagFor(key, either(schemas), flag.root) : undefined;
}

/** The value that `--no-NAME` gives, or `undefined` if there is no such flag. */
export function negationOf(flag: Flag): unknown {
  if (flag.schema["x-secret"]) return undefined;
  if (flag.repeated) return [];
  if (flag.types.includes("boolean")) return false;
  if (flag.nullable) return null;
  if (flag.schema["x-count"]) return 0;
  if (flag.repeatable) return [];
  return entryOf(flag) && {};
}

/** What a required input is when nothing gives it: a switch is off, a count zero, and a list or a map empty. */
export function valueWhenAbsent(flag: Flag): unknown {
  const { toggle, repeated, types, schema } = flag;
  if (toggle) return false;
  if (schema["x-count"]) return 0;
  if (repeated) return schema.minItems ? undefined : [];
  const isMap = types.length === 1 && !schema.properties && !schema.required && !schema.minProperties && entryOf(flag);
  return isMap && membersOf(flag).length === 0 ? {} : undefined;
}

function findMember(flag: Flag, dotted: string): Pick<Spelling, "flag" | "keys"> | undefined {
  const [first = "", ...rest] = dotted.split(".");
  const named = membersOf(flag).find(({ name, property }) => first === name || first === property);
  const member = named ?? (first ? entryOf(flag, first) : undefined);
  if (!member) return undefined;
  if (rest.length === 0) return { flag: member, keys: [member.property] };
  // A key of a map may hold dots, unless its value has members of its own.
  if (!named && objectsOf(member).length === 0) return { flag: member, keys: [dotted] };
  const inner = findMember(member, rest.join("."));
  return inner && { flag: inner.flag, keys: [member.property, ...inner.keys] };
}

function findInput(own: readonly Flag[], word: string): Spelling | undefined {
  // A secret's own name is known too, so that the error can say where its value belongs.
  const whole = own.find((flag) => spellingsOf(flag).includes(word)) ?? own.find(({ name }) => word === `--${name}`);
  if (whole) {
    const role = whole.schema["x-secret"] && word !== `--${whole.name}` ? "secret file" : "input";
    return { owner: whole, flag: whole, keys: [], role };
  }
  const head = word.slice(0, word.indexOf("."));
  const owner = word.includes(".") && own.find((flag) => spellingsOf(flag).includes(head));
  const member = owner && findMember(owner, word.slice(head.length + 1));
  return member ? { owner, ...member, role: "input" } : undefined;
}

/** What a flag's word means, given with its dashes and without any value. */
export function findSpelling({ own, standard }: Grammar, word: string): Spelling | undefined {
  const common = standard.find(({ name, short }) => word === `--${name}` || (short && word === `-${short}`));
  if (common) {
    const flag = flagFor(common.name, { type: common.value ? "string" : "boolean", enum: common.choices }, {});
    return { owner: flag, flag, keys: [], role: "standard" };
  }
  const found = findInput(own, word);
  if (found || !word.startsWith("--no-")) return found;
  const negated = findInput(own, word.replace("no-", ""));
  return negated && negationOf(negated.flag) !== undefined ? { ...negated, role: "negation" } : undefined;
}
