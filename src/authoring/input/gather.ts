import type { Json } from "../../foundations/contract/envelope.ts";
import { type Flag, flagsOf } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import type { Invocation } from "../declaration/model.ts";
import { secretParts } from "../declaration/secret-inputs.ts";
import { SecretFile } from "./arguments.ts";
import { unknownName, usageError } from "./usage.ts";
import { readValue } from "./values.ts";

type Layer = Record<string, unknown>;
type Ask = (flag: Flag) => Promise<string | undefined>;

export interface Gathered {
  values: Layer;
  /** The values without the secrets. */
  plain: Record<string, Json>;
  deprecations: string[];
  /** The input itself asks for a dry run. */
  dryRun: boolean;
  /** What to call each value that came from a variable or a file, where no flag was typed. */
  origins: ReadonlyMap<string, string>;
}

export function labelOf(command: Pick<CommandManifest, "positional">, flag: Flag): string {
  if (flag.schema["x-secret"]) return `--${flag.name}-file`;
  return command.positional.includes(flag.property) ? `<${flag.name}>` : `--${flag.name}`;
}

/** Reads the text of a variable or a secret's file, which holds all of a property's values. */
async function readWhole(text: string, flag: Flag, label: string): Promise<unknown> {
  if (!flag.repeated) return readValue(text, flag, label);
  if (flag.types.includes("object")) return [await readValue(text, flag, label)].flat();
  return Promise.all(text.split(",").map((part) => readValue(part.trim(), flag, label)));
}

const asksAboutDryRun = ({ effect }: CommandManifest, layer: Layer): boolean =>
  effect !== "read" && typeof layer.dryRun === "boolean";

async function fromCaller(
  call: Invocation,
  command: CommandManifest,
  given: Layer,
  flags: readonly Flag[],
  document: string | undefined,
): Promise<Layer> {
  const layer: Layer = {
    ...(document !== undefined && (await (await import("./documents.ts")).readObject(call, document, "--input"))),
    ...given,
  };
  for (const flag of flags) {
    const value = layer[flag.property];
    if (value instanceof SecretFile) {
      const label = labelOf(command, flag);
      const text = await (await import("./documents.ts")).readSecret(call, value.path, label);
      call.secrets.add(text);
      layer[flag.property] = await readWhole(text, flag, label);
    }
    call.secrets.add(secretParts(layer[flag.property], flag.schema, command.input));
  }
  const known = flags.map((flag) => flag.property);
  const unknown = Object.keys(layer).find(
    (key) => !known.includes(key) && !(key === "dryRun" && asksAboutDryRun(command, layer)),
  );
  if (unknown !== undefined && !command.input.additionalProperties)
    throw await unknownName('Unknown input "{name}".', unknown, known);
  return layer;
}

async function fromEnvironment(call: Invocation, flags: readonly Flag[], taken: Layer): Promise<Layer> {
  const layer: Layer = {};
  for (const flag of flags) {
    const variable = flag.schema["x-env"];
    const text = variable && call.host.env[variable];
    if (!text || taken[flag.property] !== undefined) continue;
    layer[flag.property] = await readWhole(text, flag, variable);
  }
  return layer;
}

const isOn = (value: unknown): boolean => value !== undefined && value !== false;

/** A value gives way to one that it conflicts with from a stronger source. From the same source, it is an error. */
function mergeLayers(command: CommandManifest, flags: readonly Flag[], layers: Layer[]): Layer {
  const conflict = (a: Flag, b: Flag): boolean =>
    [a.schema["x-conflicts"]?.includes(b.property), b.schema["x-conflicts"]?.includes(a.property)].includes(true);
  const anyConflicts = flags.some((flag) => flag.schema["x-conflicts"]);
  let merged: Layer = {};
  for (const layer of layers) {
    const kept = Object.fromEntries(
      Object.entries(layer).filter(([key, value]) => value !== undefined && !Object.hasOwn(merged, key)),
    );
    for (const flag of anyConflicts ? flags.filter(({ property }) => isOn(kept[property])) : []) {
      if (flags.some((other) => conflict(flag, other) && isOn(merged[other.property]))) delete kept[flag.property];
      const rival = flags.find(
        (other) => conflict(flag, other) && isOn(kept[flag.property]) && isOn(kept[other.property]),
      );
      if (rival)
        throw usageError("{first} and {second} cannot be used together.", {
          first: labelOf(command, flag),
          second: labelOf(command, rival),
        });
    }
    merged = { ...merged, ...kept };
  }
  return merged;
}

async function fillMissing(command: CommandManifest, flag: Flag, ask: Ask | undefined): Promise<unknown> {
  if (flag.toggle) return false;
  if (flag.repeated && !flag.schema.minItems) return [];
  const label = labelOf(command, flag);
  const typed = await ask?.(flag);
  if (typed !== undefined) return flag.repeated ? [await readValue(typed, flag, label)] : readValue(typed, flag, label);
  const variable = flag.schema["x-env"];
  throw usageError(
    "{flag} is required.",
    { flag: label, variable: variable ?? "" },
    variable ? "Give it, or set {variable}." : "See --help.",
  );
}

function deprecationsOf(call: Invocation, command: CommandManifest, flags: readonly Flag[], values: Layer): string[] {
  const used = flags.filter(({ schema, property }) => schema.deprecated && Object.hasOwn(values, property));
  const notes = used.map((flag) => ({ name: labelOf(command, flag), advice: flag.schema["x-deprecation"] ?? "" }));
  if (command.deprecated) notes.unshift({ name: command.path.join(" ") || call.tool.name, advice: command.deprecated });
  return notes.map(({ name, advice }) =>
    call.translate("{name} is deprecated. {advice}", { name, advice: call.translate(advice) }).trim(),
  );
}

/** Collects a command's input: the caller's over the environment's over the config file's. Defaults come later. */
export async function gatherInput(
  call: Invocation,
  command: CommandManifest,
  given: Layer,
  { onlySecrets = false, ask }: { onlySecrets?: boolean; ask?: Ask } = {},
): Promise<Gathered> {
  const flags = flagsOf(command.input);
  // A saved operation resumes with the input that it had, whatever the environment and the config file say now.
  const ambient = onlySecrets ? flags.filter((flag) => flag.schema["x-secret"]) : flags;
  const caller = await fromCaller(call, command, given, flags, onlySecrets ? undefined : call.options.input);
  // A document can ask for a dry run, but can never switch one off.
  const dryRun = asksAboutDryRun(command, caller) && caller.dryRun === true;
  if (asksAboutDryRun(command, caller)) delete caller.dryRun;
  const layers = [caller, await fromEnvironment(call, ambient, caller)];
  if (call.tool.config !== undefined) {
    const config = await (await import("./config.ts")).readConfig(call, command);
    layers.push(
      Object.fromEntries(
        ambient.map(({ property }) => [property, Object.hasOwn(config, property) ? config[property] : undefined]),
      ),
    );
  }
  const values = mergeLayers(command, flags, layers);
  const deprecations = deprecationsOf(call, command, flags, values);
  const origins = new Map<string, string>();
  for (const { property, schema } of flags) {
    if (!Object.hasOwn(values, property) || given[property] !== undefined) continue;
    const places = [`--input: ${property}`, schema["x-env"], `${call.options.config ?? call.tool.config}: ${property}`];
    origins.set(property, places[layers.findIndex((layer) => layer[property] !== undefined)] as string);
  }

  for (const flag of flags.filter(({ property }) => isOn(values[property]))) {
    const needed = flags.find(
      (other) => flag.schema["x-needs"]?.includes(other.property) && !isOn(values[other.property]),
    );
    if (needed)
      throw usageError("{first} needs {second}.", { first: labelOf(command, flag), second: labelOf(command, needed) });
  }
  for (const flag of flags) {
    if (flag.required && !Object.hasOwn(values, flag.property))
      values[flag.property] = await fillMissing(command, flag, ask);
  }
  const plain = { ...values };
  for (const { property, schema } of flags.filter((flag) => flag.schema["x-secret"])) {
    call.secrets.add(secretParts(values[property], schema, command.input));
    delete plain[property];
  }
  return { values, plain: plain as Record<string, Json>, deprecations, origins, dryRun };
}
