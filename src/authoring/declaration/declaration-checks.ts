import { BUILT_IN_ERRORS, ERROR_CODE_PATTERN } from "../../foundations/contract/exit-codes.ts";
import { STANDARD_FLAGS, standardFlagsOf, type ToolFlags } from "../../foundations/contract/flags.ts";
import type { JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { flagFor, flagsOf, longName } from "../../foundations/flags/model.ts";
import { entryOf } from "../../foundations/flags/spellings.ts";
import type { CommandShape } from "./model.ts";

/** A mistake in the author's declaration, thrown as soon as the command or tool is defined. */
export class DeclarationError extends TypeError {
  override readonly name = "DeclarationError";
}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new DeclarationError(message);
}

export function demandProperty(name: string, where: string, properties: object | undefined): void {
  if (properties && Object.hasOwn(properties, name)) return;
  const known = Object.keys(properties ?? {});
  throw new DeclarationError(
    `${where} names "${name}", which is not an input (${known.join(", ") || "there are none"}).`,
  );
}

const STANDARD_WORDS = new Set(STANDARD_FLAGS.map(({ name }) => `--${name}`));
const LONG_NAME = /^[^\s=-][^\s=]*$/;

function checkForm(property: string, schema: JsonSchema, input: JsonSchema): void {
  const { "x-count": count, "x-variadic": variadic, "x-separator": separator, "x-implied": implied } = schema;
  if (!count && !variadic && separator === undefined && implied === undefined) return;
  const flag = flagFor(property, schema, input);
  const where = `\`flags.${property}\``;
  const isNumber = flag.types.includes("number") || flag.types.includes("integer");
  const holdsSeveral = flag.repeatable || entryOf(flag) !== undefined;
  demand(!count || (isNumber && !flag.repeatable), `${where} has \`count\`, so the input must be a number.`);
  demand(!variadic || holdsSeveral, `${where} has \`variadic\`, so the input must be an array or a map.`);
  demand(
    separator === undefined || (separator && holdsSeveral),
    `${where} needs an array or a map for its \`separator\`.`,
  );
  const forms = [count, variadic, implied !== undefined].filter(Boolean);
  demand(forms.length < 2, `${where} can have only one of \`count\`, \`variadic\` and \`implied\`.`);
}

// A tool may declare hundreds of commands at start-up, so this reads no more of the schema than it must.
function checkSpellings(shape: CommandShape, tool?: ToolFlags): void {
  const isStandard = (word: string): boolean =>
    (!word.startsWith("--") || STANDARD_WORDS.has(word)) &&
    standardFlagsOf(shape, tool).some(({ name, short }) => word === `--${name}` || word === `-${short}`);
  const owners = new Map<string, string>();
  for (const [property, schema] of Object.entries(shape.input.properties ?? {})) {
    const name = longName(property, schema);
    const { "x-short": short, "x-aliases": aliases = [], "x-long": long } = schema;
    demand(
      short === undefined || /^[A-Za-z\d?]$/.test(short),
      `The short flag of "${property}" must be one letter or digit.`,
    );
    demand(
      long === undefined || LONG_NAME.test(long),
      `The long flag of "${property}" has no dashes before it, and no space or "=".`,
    );
    const isOnlyPositional = shape.positional.includes(property) && isStandard(`--${name}`);
    const names = [...(isOnlyPositional ? [] : [schema["x-secret"] ? `${name}-file` : name]), ...aliases];
    for (const word of [...names.map((one) => `--${one}`), ...(short ? [`-${short}`] : [])]) {
      const owner = owners.get(word);
      if (owner || isStandard(word)) {
        const rival = owner ? `the input "${owner}"` : "a standard flag";
        const advice = word === `--${name}` ? ` Give it another with \`flags: { ${property}: { long: "…" } }\`.` : "";
        throw new DeclarationError(`The input "${property}" cannot be ${word}: that is ${rival}.${advice}`);
      }
      owners.set(word, property);
    }
  }
}

function checkFlags(shape: CommandShape): void {
  const { input, positional } = shape;
  checkSpellings(shape);
  for (const [property, schema] of Object.entries(input.properties ?? {})) {
    checkForm(property, schema, input);
    for (const other of [...(schema["x-conflicts"] ?? []), ...(schema["x-needs"] ?? [])]) {
      demandProperty(other, `\`flags.${property}\``, input.properties);
    }
  }
  positional.forEach((property, index) => {
    demandProperty(property, "`positional`", input.properties);
    demand(
      !input.properties?.[property]?.["x-secret"],
      `The secret "${property}" cannot be positional: other users can read argv.`,
    );
    const isArray =
      index < positional.length - 1 && flagsOf(input).find((flag) => flag.property === property)?.repeated;
    demand(!isArray, `The array "${property}" must be the last positional.`);
  });
}

/**
 * Checks a command's flags against its tool's `--config` and short forms. A lazy command is not loaded until it is run
 * or described, so this waits until then.
 */
export function checkAgainstTool(shape: CommandShape, tool: ToolFlags): void {
  if (tool.config !== undefined || tool.shortFlags) checkSpellings(shape, tool);
}

export function checkToolFlags({
  config,
  configSearch,
  shortFlags = {},
}: Pick<Manifest, "configSearch"> & ToolFlags): void {
  demand(!configSearch || config, "`configSearch` needs the file's name in `config`.");
  for (const place of configSearch ?? [])
    demand(place === "parents" || place === "user", `\`configSearch\` has "parents" and "user", not "${place}".`);
  const letters = Object.values({ help: "h", ...shortFlags });
  for (const [name, letter] of Object.entries(shortFlags)) {
    demand(
      STANDARD_FLAGS.some((flag) => flag.name === name),
      `\`shortFlags\` names "${name}", which is not a standard flag.`,
    );
    demand(/^[A-Za-z?]$/.test(letter), `The short form of --${name} must be one letter.`);
    demand(
      letters.indexOf(letter) === letters.lastIndexOf(letter),
      `Two standard flags have the short form -${letter}.`,
    );
  }
}

function checkErrors(errors: CommandShape["errors"]): void {
  for (const [code, { exit, retryable, textExit = 1 }] of Object.entries(errors)) {
    demand(ERROR_CODE_PATTERN.test(code), `The error code "${code}" must be in UPPER_SNAKE case.`);
    demand([2, 3, 4, 5].includes(exit), `The error ${code} must exit 2, 3, 4 or 5.`);
    demand(
      Number.isInteger(textExit) && textExit > 0 && textExit < 256,
      `The \`textExit\` of ${code} must be from 1 to 255.`,
    );
    demand(typeof retryable === "boolean", `The error ${code} must say whether it is \`retryable\`.`);
    const builtIn = BUILT_IN_ERRORS[code as keyof typeof BUILT_IN_ERRORS];
    demand(!builtIn || builtIn.exit === exit, `The built-in error ${code} always exits ${builtIn?.exit}.`);
  }
}

export function checkShape(shape: CommandShape): void {
  demand(typeof shape.summary === "string" && shape.summary, "`summary` is missing.");
  demand(shape.input.type === "object", "`input` must be an object schema, with one property for each flag.");
  demand(
    /^[1-9]\d*$/.test(shape.schemaVersion) && typeof shape.schemaVersion === "string",
    '`schemaVersion` must be a whole number in a string, such as "2".',
  );
  for (const version of Object.keys(shape.earlier ?? {})) {
    demand(
      Number(version) < Number(shape.schemaVersion),
      `\`earlier\` has version "${version}", which is not below \`schemaVersion\`.`,
    );
  }
  checkFlags(shape);
  checkErrors(shape.errors);
}
