import { BUILT_IN_ERRORS, ERROR_CODE_PATTERN } from "../../foundations/contract/exit-codes.ts";
import { flagName, flagsOf, standardFlagsOf } from "../../foundations/contract/flags.ts";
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

// A tool may declare hundreds of commands at start-up, so this reads no more of the schema than it must.
function checkFlags(shape: CommandShape): void {
  const { input, positional } = shape;
  const standard = standardFlagsOf(shape, false);
  const isStandard = (name: string): boolean => standard.some((flag) => flag.name === name || flag.short === name);
  const owners = new Map<string, string>();
  const claim = (property: string, dashes: string, name: string): void => {
    const owner = owners.get(dashes + name);
    const clashes = isStandard(name) && (dashes === "-") === (name.length === 1);
    if (owner || clashes)
      throw new DeclarationError(
        `The input "${property}" cannot be ${dashes}${name}: that is ${owner ? `the input "${owner}"` : "a standard flag"}.`,
      );
    owners.set(dashes + name, property);
  };
  for (const [property, schema] of Object.entries(input.properties ?? {})) {
    const name = flagName(property);
    const short = schema["x-short"];
    if (!(positional.includes(property) && isStandard(name)))
      claim(property, "--", schema["x-secret"] ? `${name}-file` : name);
    for (const alias of schema["x-aliases"] ?? []) claim(property, "--", alias);
    if (short !== undefined) {
      demand(/^[A-Za-z]$/.test(short), `The short flag of "${property}" must be one letter.`);
      claim(property, "-", short);
    }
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

function checkErrors(errors: CommandShape["errors"]): void {
  for (const [code, { exit, retryable }] of Object.entries(errors)) {
    demand(ERROR_CODE_PATTERN.test(code), `The error code "${code}" must be in UPPER_SNAKE case.`);
    demand([2, 3, 4, 5].includes(exit), `The error ${code} must exit 2, 3, 4 or 5.`);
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
