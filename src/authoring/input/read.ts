// From what a caller gave to a handler's input: gather it, fill or ask for what is missing, and validate it.
import type { Json } from "../../foundations/contract/envelope.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { valueWhenAbsent } from "../../foundations/flags/spellings.ts";
import { demandProperty } from "../declaration/declaration-checks.ts";
import type { Command, Invocation } from "../declaration/model.ts";
import { type BesideSecrets, besideSecrets } from "../declaration/secret-inputs.ts";
import type { InputSource, Question } from "../run/context.ts";
import { type Gathered, gatherInput } from "./gather.ts";
import { type Values, valueIn } from "./layers.ts";
import { expandPaths } from "./paths.ts";
import type { Ask } from "./questions.ts";
import { labelOf, usageError } from "./usage.ts";
import { isShared, type Validated, validateInput } from "./validate.ts";

export interface Input extends Validated, Pick<Gathered, "warnings" | "dryRun"> {
  /** The values before the schema's defaults and transforms, without the secrets. */
  plain: Record<string, Json>;
  besideSecrets: BesideSecrets;
  /** The parsed value of one input, which is asked for if nothing gave it. */
  answerTo(property: string, question?: Question): Promise<unknown>;
  sourceOf(property: string): InputSource;
}

export interface InputRequest {
  command: Command;
  manifest: CommandManifest;
  given: Values;
  ask: Ask;
  /** `given` is a saved operation's input, which lacks only its secrets. */
  onlySecrets?: boolean;
}

function missing(manifest: CommandManifest, flag: Flag): Error {
  const variable = flag.schema["x-env"];
  const values = { flag: labelOf(manifest, flag), variable: variable ?? "" };
  return usageError("{flag} is required.", values, variable ? "Give it, or set {variable}." : "See --help.");
}

async function answer(call: Invocation, { command, ask }: InputRequest, flag: Flag, known: Values): Promise<unknown> {
  return call.host.interactive ? (await import("./questions.ts")).askFor(call, command, flag, known, ask) : undefined;
}

/** The schema would put in a default as it is written, so one that starts at `~` is given in its place. */
function withHomeDefaults(call: Invocation, flags: readonly Flag[], values: Values): Values {
  const filled = { ...values };
  for (const flag of flags) {
    const fallback = flag.schema.default;
    if (Object.hasOwn(values, flag.property) || !JSON.stringify(fallback)?.includes('"~')) continue;
    const expanded = expandPaths(fallback, flag, `--${flag.name}`, call.host.env);
    if (expanded !== fallback) filled[flag.property] = expanded;
  }
  return filled;
}

async function parse(call: Invocation, request: InputRequest, gathered: Gathered, values: Values): Promise<Validated> {
  const { command, manifest } = request;
  const flags = flagsOf(manifest.input);
  const label = (flag: Flag): string => gathered.sources.get(flag.property)?.origin(flag) ?? labelOf(manifest, flag);
  const complete = request.onlySecrets ? values : withHomeDefaults(call, flags, values);
  const validated = await validateInput(call, command, complete, label);
  if (manifest.input.anyOf || manifest.input.oneOf) (await import("./branches.ts")).checkBranch(command, values, label);
  if (gathered.layers.some(({ foundFile }) => foundFile)) {
    // After validation, because a default can be a secret too.
    const known = Object.assign({}, validated.input, validated.options, values);
    (await import("./folder-trust.ts")).checkFolderTrust(call, flags, gathered, known);
  }
  return validated;
}

export async function readInput(call: Invocation, request: InputRequest): Promise<Input> {
  const { command, manifest, given, onlySecrets } = request;
  const flags = flagsOf(manifest.input);
  const gathered = await gatherInput(call, manifest, given, { onlySecrets });
  const values = { ...gathered.values };
  const answered = new Set(gathered.sources.keys());
  for (const flag of flags.filter(({ required, property }) => required && !answered.has(property))) {
    const absent = valueWhenAbsent(flag);
    values[flag.property] = absent ?? (await answer(call, request, flag, values));
    if (values[flag.property] === undefined) throw missing(manifest, flag);
    if (absent === undefined) answered.add(flag.property);
  }
  let validated = await parse(call, request, gathered, values);

  async function answerTo(property: string, { message, choices }: Question = {}): Promise<unknown> {
    demandProperty(property, "`ctx.ask`", manifest.input.properties);
    const flag = flags.find((one) => one.property === property) as Flag;
    if (!answered.has(property)) {
      const schema = { ...flag.schema, description: message ?? flag.schema.description };
      const offered = choices?.length ? { choices: [...choices], literals: [...choices] } : {};
      const value = await answer(call, request, { ...flag, ...offered, schema }, values);
      if (value !== undefined) {
        values[property] = value;
        validated = await parse(call, request, gathered, values);
        answered.add(property);
      }
    }
    const parsed = (isShared(command, property) ? validated.options : validated.input) as Values;
    if (valueIn(parsed, property) === undefined) throw missing(manifest, flag);
    return parsed[property];
  }

  function sourceOf(property: string): InputSource {
    demandProperty(property, "`ctx.sourceOf`", manifest.input.properties);
    const source = gathered.sources.get(property)?.source ?? (answered.has(property) ? "question" : "default");
    // Dotted flags can add members to an object from another source. The less trusted of the two sources is reported.
    if (source === "folder" || (source !== "caller" && valueIn(given, property) === undefined)) return source;
    return onlySecrets ? "saved" : "caller";
  }

  const plain = { ...values } as Input["plain"];
  for (const { property, schema } of flags) if (schema["x-secret"]) delete plain[property];
  return {
    input: validated.input,
    options: validated.options,
    plain,
    besideSecrets: besideSecrets(values, command.shape.input),
    warnings: gathered.warnings,
    dryRun: gathered.dryRun,
    answerTo,
    sourceOf,
  };
}
