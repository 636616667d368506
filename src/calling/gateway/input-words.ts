// An input as the words of a command line, in only those forms that the contract asks of every tool.
import { compileValidator } from "../../foundations/codec/validator.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { findSpelling, grammarOf, takenBy } from "../../foundations/flags/spellings.ts";
import { withFlags } from "../client/argv.ts";
import { refusal } from "../client/errors.ts";
import { excerpt, printable } from "../client/results.ts";
import type { Input } from "../client/types.ts";

/** Linux takes 128 KiB in one word, and some systems little more in all. */
const MOST_BYTES = 100 * 1024;
const STRUCTURE = "it is an object, a nested array or null";

const validators = new WeakMap<CommandManifest, ReturnType<typeof compileValidator>>();

function unwritable({ property }: Flag, reason: string): Failure {
  const message = "This tool has no --input, and {name} cannot go in its command line: {reason}.";
  return refusal("INVALID_ARGUMENTS", message, { values: { name: excerpt(property), reason } });
}

/** Why no value of an input can be written, if none can. */
export function obstacleTo(flag: Flag, command: CommandManifest): string | undefined {
  const { property, name, types } = flag;
  if (types.length > 0 && types.every((type) => type === "object" || type === "array")) return STRUCTURE;
  if (command.positional.includes(property)) return undefined;
  return findSpelling(grammarOf(command), `--${name}`)?.owner === flag ? undefined : "its flag is a standard one";
}

/** A word has no type, so the tool could not tell `"2"` from `2`. What is missing it reports itself. */
function check(command: CommandManifest, input: Input): void {
  const unknown = Object.keys(input).find((name) => !Object.hasOwn(command.input.properties ?? {}, name));
  if (unknown !== undefined) {
    throw refusal("INVALID_ARGUMENTS", "There is no input {name}.", { values: { name: excerpt(unknown) } });
  }
  const validate = validators.get(command) ?? compileValidator({ ...command.input, required: [] });
  validators.set(command, validate);
  const fault = validate(input);
  if (fault) throw refusal("INVALID_ARGUMENTS", "{problem}", { values: { problem: printable(fault.message) } });
}

/** One text for each of an input's values. */
function textsOf(flag: Flag, value: unknown): string[] {
  const separator = flag.repeatable && flag.schema["x-separator"];
  return (flag.repeatable && Array.isArray(value) ? value : [value]).map((one) => {
    if (typeof one === "object") throw unwritable(flag, STRUCTURE);
    const text = `${one}`;
    if (text.includes("\0") || !text.isWellFormed()) throw unwritable(flag, "it holds a character that no word can");
    // The parts would be other values than the one that was checked against the roots.
    if (separator && text.includes(separator)) throw unwritable(flag, `it would be split at ${excerpt(separator)}`);
    return text;
  });
}

function flagWords(flag: Flag, value: unknown): string[] {
  const { name, toggle, schema, types } = flag;
  if (toggle && typeof value === "boolean") return [value ? `--${name}` : `--no-${name}`];
  if (schema["x-count"] && typeof value === "number") {
    return Array.from({ length: Math.min(value, MOST_BYTES) }, () => `--${name}`);
  }
  const isJoined = takenBy(flag) !== "value" || types.includes("boolean");
  return textsOf(flag, value).flatMap((text) => (isJoined ? `--${name}=${text}` : withFlags([], { [name]: text })));
}

/** No word stands for null or an empty array, so such a value can be given only where leaving it out means the same. */
function isLeftOut(flag: Flag, value: unknown): boolean {
  if (value === undefined) return true;
  const usual = flag.schema.default;
  if (value === null) return (usual ?? null) === null;
  if (!Array.isArray(value) || value.length > 0) return false;
  if (usual === undefined || JSON.stringify(usual) === "[]") return true;
  throw unwritable(flag, "an empty array would be taken for its default");
}

/** The flags, and then the positionals behind `--`, where none can be read as a flag. */
export function inputWords(command: CommandManifest, input: Input): string[] {
  check(command, input);
  const all = flagsOf(command.input);
  const given = all.filter((flag) => Object.hasOwn(input, flag.property) && !isLeftOut(flag, input[flag.property]));
  let bytes = 0;
  function written(flag: Flag, write: typeof textsOf, value: unknown): string[] {
    const obstacle = obstacleTo(flag, command);
    if (obstacle) throw unwritable(flag, obstacle);
    const words = write(flag, value);
    for (const word of words) bytes += Buffer.byteLength(word) + 1;
    if (bytes > MOST_BYTES) throw unwritable(flag, "the line would be too long");
    return words;
  }
  const named = given.filter(({ property }) => !command.positional.includes(property));
  const flags = named.flatMap((flag) => written(flag, flagWords, input[flag.property]));

  const slots = command.positional.flatMap((name) => all.find(({ property }) => property === name) ?? []);
  const filled = slots.slice(0, slots.findLastIndex((flag) => given.includes(flag)) + 1);
  const positionals = filled.flatMap((flag) => {
    const value = given.includes(flag) ? input[flag.property] : flag.schema.default;
    // Without it, the next value would move into its place.
    if (value === undefined) throw unwritable(filled.at(-1) as Flag, `it needs ${excerpt(flag.property)} before it`);
    return written(flag, textsOf, value);
  });
  return positionals.length > 0 ? [...flags, "--", ...positionals] : flags;
}
