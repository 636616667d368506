// Each source of input is a layer, and the strongest layer that has a value gives it.
import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import type { InputSource } from "../run/context.ts";
import { Members } from "./members.ts";
import { labelOf, usageError } from "./usage.ts";

export type Values = Record<string, unknown>;

export interface Layer {
  values: Values;
  source: InputSource;
  /** How messages name the source of a value in this layer. Undefined when the flag's name is enough. */
  origin(flag: Flag): string | undefined;
  /** The layer is a config file that was found from the working folder, which anyone may have written. */
  foundFile?: string | undefined;
}

export interface Merged {
  values: Values;
  /** The layer that gave each value, or the object that dotted flags were laid over. */
  sources: Map<string, Layer>;
}

export const valueIn = (values: Values, property: string): unknown =>
  Object.hasOwn(values, property) ? values[property] : undefined;

const isOn = (value: unknown): boolean => value !== undefined && value !== false && value !== null;

const conflict = (a: Flag, b: Flag): boolean =>
  [a.schema["x-conflicts"]?.includes(b.property), b.schema["x-conflicts"]?.includes(a.property)].includes(true);

/** A value gives way to one that it conflicts with from a stronger layer. From the same layer, it is an error. */
function withoutConflicts(command: CommandManifest, offered: Values, stronger: Values): Values {
  const flags = flagsOf(command.input);
  if (!flags.some(({ schema }) => schema["x-conflicts"])) return offered;
  const kept = { ...offered };
  const rivalIn = (values: Values, flag: Flag): Flag | undefined =>
    flags.find((other) => conflict(flag, other) && isOn(valueIn(values, other.property)));
  for (const flag of flags) {
    if (isOn(valueIn(kept, flag.property)) && rivalIn(stronger, flag)) delete kept[flag.property];
  }
  for (const flag of flags) {
    const rival = isOn(valueIn(kept, flag.property)) && rivalIn(kept, flag);
    if (!rival) continue;
    const names = { first: labelOf(command, flag), second: labelOf(command, rival) };
    throw usageError("{first} and {second} cannot be used together.", names);
  }
  return kept;
}

function checkNeeds(command: CommandManifest, values: Values): void {
  const flags = flagsOf(command.input);
  for (const flag of flags.filter(({ schema, property }) => schema["x-needs"] && isOn(valueIn(values, property)))) {
    const needed = flags.find(
      ({ property }) => flag.schema["x-needs"]?.includes(property) && !isOn(valueIn(values, property)),
    );
    if (needed)
      throw usageError("{first} needs {second}.", { first: labelOf(command, flag), second: labelOf(command, needed) });
  }
}

/** `layers` are in order, the strongest first. */
export function mergeLayers(command: CommandManifest, layers: Layer[]): Merged {
  let values: Values = {};
  const sources = new Map<string, Layer>();
  for (const layer of layers) {
    const offered = { ...layer.values };
    for (const key of Object.keys(offered)) if (offered[key] === undefined || sources.has(key)) delete offered[key];
    const kept = withoutConflicts(command, offered, values);
    for (const property of Object.keys(kept)) sources.set(property, layer);
    values = { ...values, ...kept };
  }
  for (const { property, schema } of flagsOf(command.input)) {
    const members = values[property];
    if (!(members instanceof Members)) continue;
    const base = layers.slice(1).find((layer) => valueIn(layer.values, property) !== undefined);
    values[property] = members.over(base ? base.values[property] : schema.default);
    if (base) sources.set(property, base);
  }
  checkNeeds(command, values);
  return { values, sources };
}
