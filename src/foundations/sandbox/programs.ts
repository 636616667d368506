// All that an isolated command sees of the machine: what programs need in order to run.
import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { isWithin } from "../disk/paths.ts";
import type { Environment } from "../disk/user-folders.ts";
import { readOnlyMounts, type Screening } from "./read-only.ts";
import { outermost } from "./view.ts";

const SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store".split(" ");
/** The rest of /etc is the configuration of services, which often holds passwords. */
const IN_ETC = `alternatives ld.so.cache ld.so.conf ld.so.conf.d passwd group nsswitch.conf hosts resolv.conf services
  protocols localtime os-release mime.types fonts terminfo ssl/certs ssl/cert.pem ssl/openssl.cnf pki/tls/certs
  pki/ca-trust ca-certificates`.split(/\s+/);

/** Each `bin` folder on PATH, with the libraries that are installed beside it. */
function toolchains({ PATH = "" }: Environment): string[] {
  const folders = PATH.split(":").filter((folder) => isAbsolute(folder) && /\/s?bin\/?$/.test(folder));
  return folders.flatMap((folder) => [".", "../lib", "../libexec"].map((part) => resolve(folder, part)));
}

export function programMounts(env: Environment, screening: Screening): string[] {
  const wanted = [...new Set([...SYSTEM, ...IN_ETC.map((name) => `/etc/${name}`), ...toolchains(env)])];
  const shown = outermost(wanted).flatMap((path) =>
    statSync(path).isDirectory() ? readOnlyMounts(path, screening) : ["--ro-bind", path, path],
  );
  // Some are links, as /bin is on most systems.
  const links = wanted
    .filter((path) => existsSync(path) && !wanted.some((other) => other !== path && isWithin(path, other)))
    .flatMap((path) => {
      const real = realpathSync.native(path);
      return real === path ? [] : ["--symlink", real, path];
    });
  return [...shown, ...links];
}
