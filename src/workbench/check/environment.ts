import { delimiter, resolve } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";

/** Set for every run under names that no tool reads, so it shows only if the environment is dumped. */
export const ENVIRONMENT_CANARY = "canary-4e1b7d0c-environment";
/** The value of every secret input that the caller did not supply. */
export const SECRET_CANARY = "canary-9f3a62b8-secret";

export const SECRET_NAME: RegExp = /(?:SECRET|TOKEN|PASSWORD|PASSPHRASE|KEY)$/i;

/** What runtimes need in order to start. Credentials and the caller's state stay behind. */
const TOOLCHAIN =
  /^(?:(?:DY)?LD_LIBRARY_PATH|NODE_PATH|PYTHON(?:PATH|HOME)|VIRTUAL_ENV|PYENV_(?:ROOT|VERSION)|JAVA_HOME|CLASSPATH|DOTNET_ROOT|GEM_(?:HOME|PATH)|PERL5LIB|USER|LOGNAME)$/;

/** Reads `NAME=VALUE`, or `NAME` for the caller's own value. */
export function passedVariables(settings: readonly string[], caller: Environment): Record<string, string> {
  return Object.fromEntries(
    settings.map((setting) => {
      const [, name = "", value = caller[name]] = /^([^=]+)(?:=(.*))?$/s.exec(setting) ?? [];
      if (value !== undefined) return [name, value];
      throw failure("INVALID_ARGUMENTS", "The variable {name} is not set.", { values: { name } });
    }),
  );
}

export function baseEnvironment(caller: Environment): Environment {
  return {
    ...Object.fromEntries(Object.entries(caller).filter(([name]) => TOOLCHAIN.test(name))),
    PATH: caller.PATH?.split(delimiter)
      .map((folder) => resolve(folder))
      .join(delimiter),
    LC_ALL: "C.UTF-8",
    TZ: "UTC",
    SOBRE_CHECK_CANARY: ENVIRONMENT_CANARY,
    SOBRE_CHECK_SECRET_TOKEN: ENVIRONMENT_CANARY,
    // A runtime's caches are not the tool's writes.
    PYTHONDONTWRITEBYTECODE: "1",
    NODE_DISABLE_COMPILE_CACHE: "1",
    // npx must not install a package because a name was not found.
    npm_config_yes: "false",
  };
}
