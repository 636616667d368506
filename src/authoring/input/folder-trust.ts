// Anyone can leave a config file in a folder where the user later runs a tool, such as a cloned repository.
import { type Flag, flagName } from "../../foundations/contract/flags.ts";
import { type Place, placeOf } from "../../foundations/schema/place.ts";
import { hasSecretName } from "../../foundations/secrets/variables.ts";
import type { Invocation } from "../declaration/model.ts";
import type { Gathered } from "./gather.ts";
import { type Layer, type Values, valueIn } from "./layers.ts";
import { usageError } from "./usage.ts";

/** The names under which a number or a switch can still decide who receives a secret. */
const CONNECTION = /(?:^|-)(?:port|https?|tls|ssl|(?:in)?secure|verify|proxy|redirects?|unauthorized)(?:-|$)/;

/** Any text that the schema does not list could be an address, a program or a file to write to. */
function couldRedirect(value: unknown, place: Place, name: string): boolean {
  if (typeof value === "string") return !place.trusts(value);
  if (typeof value !== "object" || value === null) return CONNECTION.test(flagName(name));
  if (Array.isArray(value)) return value.some((item, index) => couldRedirect(item, place.at(index), name));
  return Object.entries(value).some(([key, part]) => !place.declares(key) || couldRedirect(part, place.at(key), key));
}

/** Whether a value from a found file could change where a secret goes, if it replaced the user's own value. */
function isRisky(flag: Flag, value: unknown, usersOwn: unknown): boolean {
  const usual = usersOwn === undefined ? flag.schema.default : usersOwn;
  if (flag.schema["x-from-folder"] || JSON.stringify(value) === JSON.stringify(usual)) return false;
  const place = placeOf(flag.root).at(flag.property);
  return [value, usersOwn].some((one) => one !== undefined && couldRedirect(one, place, flag.property));
}

/** Refuses a found file's value if it could send one of the secrets in `known` elsewhere. */
export function checkFolderTrust(call: Invocation, flags: readonly Flag[], gathered: Gathered, known: Values): void {
  const { sources, layers } = gathered;
  const isFound = ({ property }: Flag): boolean => sources.get(property)?.foundFile !== undefined;
  const secret =
    flags.find((flag) => flag.schema["x-secret"] && !isFound(flag) && valueIn(known, flag.property))?.name ??
    call.tool.env?.find((variable) => hasSecretName(variable) && call.host.env[variable]);
  for (const flag of flags.filter(isFound)) {
    const layer = sources.get(flag.property) as Layer;
    const names = { file: layer.foundFile as string, name: flag.property, secret: secret ?? "" };
    const hint = "If you trust the file, name it with --config {file}.";
    if (flag.schema["x-from-folder"] === false)
      throw usageError('{file} sets "{name}", which a file that is only found in a folder cannot set.', names, hint);
    const usersOwn = valueIn(layers[layers.indexOf(layer) + 1]?.values ?? {}, flag.property);
    if (secret !== undefined && isRisky(flag, layer.values[flag.property], usersOwn))
      throw usageError('{file} sets "{name}", which could send the secret {secret} elsewhere.', names, hint);
  }
}
