import type { Manifest } from "../../foundations/contract/manifest.ts";

const PASSED = /^(?:PATH|HOME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TMP|TEMP|SOBRE_STATE|XDG_\w+)$/;
const PASSED_ON_WINDOWS = /^(?:PATH|PATHEXT|SYSTEMROOT|USERPROFILE|APPDATA|LOCALAPPDATA|TMP|TEMP|SOBRE_STATE)$/i;

type Environment = Readonly<Record<string, string | undefined>>;

/** What any program needs to find its files, the `declared` variables, and nothing else of this process's. */
export function minimalEnvironment(declared: readonly string[], added: Environment | undefined): Environment {
  const passed = process.platform === "win32" ? PASSED_ON_WINDOWS : PASSED;
  const names = Object.keys(process.env).filter((name) => passed.test(name) || declared.includes(name));
  return { ...Object.fromEntries(names.map((name) => [name, process.env[name]])), ...added };
}

/** An `operations` command runs the steps of the others, so each command gets the variables of all. */
export function declaredVariables(manifest: Manifest): string[] {
  const properties = manifest.commands.flatMap((command) => Object.values(command.input.properties ?? {}));
  return [...(manifest.env ?? []), ...properties.flatMap((property) => property["x-env"] ?? [])];
}
