import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { takesDryRun } from "../../foundations/flags/spellings.ts";
import type { Invocation } from "../declaration/model.ts";
import { secretParts } from "../declaration/secret-inputs.ts";
import { SecretFile } from "./given.ts";
import { type Layer, type Merged, mergeLayers, type Values, valueIn } from "./layers.ts";
import { Members } from "./members.ts";
import { expandPaths } from "./paths.ts";
import { labelOf, unknownName } from "./usage.ts";

export interface InputWarning {
  code: string;
  message: string;
}

/** What the sources gave. It holds no default of the schema, and no answer to a question. */
export interface Gathered extends Merged {
  layers: Layer[];
  warnings: InputWarning[];
  /** The input itself asks for a dry run. */
  dryRun: boolean;
}

/** Kept, because a worker reads a document on every call and each `import()` has a cost. */
let documents: typeof import("./documents.ts") | undefined;
const loadDocuments = async (): Promise<NonNullable<typeof documents>> =>
  (documents ??= await import("./documents.ts"));

async function fromCaller(call: Invocation, command: CommandManifest, given: Values, file?: string): Promise<Layer> {
  const document =
    file === undefined ? {} : await (documents ?? (await loadDocuments())).readObject(call, file, "--input");
  const values: Values = { ...document, ...given };
  for (const flag of flagsOf(command.input)) {
    const { property } = flag;
    const value = valueIn(values, property);
    if (value instanceof Members && Object.hasOwn(document, property))
      values[property] = value.over(valueIn(document, property));
    if (value instanceof SecretFile) {
      const label = labelOf(command, flag);
      const text = await (await loadDocuments()).readSecret(call, value.path, label);
      call.secrets.add(text);
      values[property] = await (await import("./variables.ts")).readWhole(text, flag, label);
    }
    call.secrets.add(secretParts(valueIn(values, property), flag.schema, command.input));
  }
  return {
    values,
    source: "caller",
    origin: ({ property }) => (valueIn(given, property) === undefined ? `--input: ${property}` : undefined),
  };
}

/** A document can ask for a dry run, but can never switch one off. */
function takeDryRun(command: CommandManifest, values: Values): boolean {
  const { dryRun } = values;
  if (typeof dryRun !== "boolean" || command.input.properties?.dryRun || !takesDryRun(command)) return false;
  delete values.dryRun;
  return dryRun;
}

const unknownIn = ({ input }: CommandManifest, values: Values): string | undefined =>
  input.additionalProperties
    ? undefined
    : Object.keys(values).find((key) => !Object.hasOwn(input.properties ?? {}, key));

async function fromEnvironment(call: Invocation, flags: readonly Flag[], taken: Values): Promise<Layer> {
  const values: Values = {};
  for (const flag of flags) {
    const variable = flag.schema["x-env"];
    const text = variable && call.host.env[variable];
    const stronger = valueIn(taken, flag.property);
    if (text && (stronger === undefined || stronger instanceof Members))
      values[flag.property] = await (await import("./variables.ts")).readWhole(text, flag, variable);
  }
  return { values, source: "variable", origin: ({ schema }) => schema["x-env"] };
}

function deprecationsOf(call: Invocation, command: CommandManifest, values: Values): InputWarning[] {
  const used = flagsOf(command.input).filter(
    ({ schema, property }) => schema.deprecated && Object.hasOwn(values, property),
  );
  const notes = used.map((flag) => ({ name: labelOf(command, flag), advice: flag.schema["x-deprecation"] ?? "" }));
  if (command.deprecated) notes.unshift({ name: command.path.join(" ") || call.tool.name, advice: command.deprecated });
  return notes.map(({ name, advice }) => ({
    code: "DEPRECATED",
    message: call.translate("{name} is deprecated. {advice}", { name, advice: call.translate(advice) }).trim(),
  }));
}

/**
 * Keeps only the secrets of the layers below a saved input. A saved value that a found file still holds counts as that
 * file's, so that a resume cannot send a new secret where the first run would have refused to.
 */
function forSavedInput([saved, ...others]: [Layer, ...Layer[]], secrets: readonly Flag[]): Layer[] {
  const own = { ...saved.values };
  const kept = others.map((layer) => {
    const entries = Object.entries(layer.values).filter(([key, value]) => {
      const isSaved = layer.foundFile !== undefined && JSON.stringify(value) === JSON.stringify(valueIn(own, key));
      if (isSaved) delete own[key];
      return isSaved || secrets.some(({ property }) => property === key);
    });
    return { ...layer, values: Object.fromEntries(entries) };
  });
  return [{ ...saved, values: own }, ...kept];
}

/** Collects a command's input: the caller's over the environment's over the config files'. */
export async function gatherInput(
  call: Invocation,
  command: CommandManifest,
  given: Values,
  { onlySecrets = false } = {},
): Promise<Gathered> {
  const flags = flagsOf(command.input);
  // A saved operation resumes with the input that it had, whatever the environment and the config files say now.
  const open = onlySecrets ? flags.filter(({ schema }) => schema["x-secret"]) : flags;
  const caller = await fromCaller(call, command, given, onlySecrets ? undefined : call.options.input);
  const dryRun = takeDryRun(command, caller.values);
  const unknown = unknownIn(command, caller.values);
  if (unknown !== undefined)
    throw await unknownName('Unknown input "{name}".', unknown, Object.keys(command.input.properties ?? {}));
  const hasVariables = open.some(({ schema }) => schema["x-env"]);
  const environment = hasVariables ? [await fromEnvironment(call, open, caller.values)] : [];
  const configs = call.tool.config === undefined ? [] : await (await import("./config.ts")).readConfigs(call, command);
  const all: [Layer, ...Layer[]] = [caller, ...environment, ...configs];
  const layers = onlySecrets ? forSavedInput(all, open) : all;
  const { values, sources } = mergeLayers(command, layers);

  for (const flag of open.filter(({ property }) => sources.has(property))) {
    const { property, schema } = flag;
    call.secrets.add(secretParts(values[property], schema, command.input));
    const label = sources.get(property)?.origin(flag) ?? labelOf(command, flag);
    values[property] = expandPaths(values[property], flag, label, call.host.env);
  }
  const ignored = configs.flatMap((config) => config.ignored).filter(({ property }) => !sources.has(property));
  return { values, sources, layers, dryRun, warnings: [...deprecationsOf(call, command, values), ...ignored] };
}
