import type { Manifest } from "../../foundations/contract/manifest.ts";
import { matcher } from "./glob.ts";

const PLACES = /^(?:PATH|HOME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TMP|TEMP|SOBRE_STATE|XDG_\w+)$/;
const PLACES_ON_WINDOWS = /^(?:PATH|PATHEXT|SYSTEMROOT|USERPROFILE|APPDATA|LOCALAPPDATA|TMP|TEMP|SOBRE_STATE)$/i;
const NETWORK = /^(?:(?:HTTPS?|NO)_PROXY|(?:https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/;

export type Environment = Readonly<Record<string, string | undefined>>;

/** What any program needs to find its files and the network, the `declared` names and globs, and nothing else. */
export function minimalEnvironment(declared: readonly string[], added: Environment | undefined): Environment {
  const places = process.platform === "win32" ? PLACES_ON_WINDOWS : PLACES;
  const isDeclared = matcher(declared);
  const names = Object.keys(process.env).filter((name) => places.test(name) || NETWORK.test(name) || isDeclared(name));
  return { ...Object.fromEntries(names.map((name) => [name, process.env[name]])), ...added };
}

/** An `operations` command runs the steps of the others, so each command gets the variables of all. */
export function declaredVariables(manifest: Manifest): string[] {
  const properties = manifest.commands.flatMap((command) => Object.values(command.input.properties ?? {}));
  return [...new Set([...(manifest.env ?? []), ...properties.flatMap((property) => property["x-env"] ?? [])])];
}
