// What is kept from a confined command: the stores of credentials, and most of the environment.
import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { hiddenByCaller } from "../contract/reach.ts";
import { isWithin } from "../disk/paths.ts";
import {
  cacheFolder,
  configFolder,
  type Environment,
  homeFolder,
  loginsFolder,
  stagesFolder,
  stateRoot,
} from "../disk/user-folders.ts";

const PASSED = /^(?:PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_(?:CACHE|CONFIG|DATA|STATE)_HOME)$/;

const IN_HOME = `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .yarnrc.yml .pypirc .pgpass
  .my.cnf .s3cfg .boto .vault-token .password-store .pki .mozilla .thunderbird .Xauthority .bash_history .zsh_history
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
  .terraform.d/credentials.tfrc.json .cache/huggingface/token .claude/.credentials.json .codex/auth.json
  .gemini/oauth_creds.json .local/share/keyrings .local/share/kwalletd`.split(/\s+/);
const IN_CONFIG = `gh hub glab-cli gcloud doctl rclone op sops git/credentials containers/auth.json
  github-copilot google-chrome chromium BraveSoftware microsoft-edge`.split(/\s+/);
const IN_SYSTEM = `/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/krb5.keytab /run/user
  /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key /run/secrets
  /run/credentials`.split(/\s+/);
const NAMED_BY = `SOBRE_STATE GNUPGHOME KUBECONFIG DOCKER_CONFIG AWS_SHARED_CREDENTIALS_FILE PGPASSFILE NETRC
  GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR GH_CONFIG_DIR XDG_RUNTIME_DIR`.split(/\s+/);

/** The real paths of those that exist, less any that is inside another. */
export function outermost(paths: readonly string[]): string[] {
  const existing = [...new Set(paths)].filter((path) => existsSync(path));
  const real = [...new Set(existing.map((path) => realpathSync.native(path)))];
  return real.filter((path) => !real.some((other) => other !== path && isWithin(path, other)));
}

/** Sobre's own folders, and the credentials that other programs keep in the config folder. */
function inUserFolders(env: Environment): string[] {
  const credentials = IN_CONFIG.map((path) => join(configFolder(env), path));
  return [...credentials, loginsFolder(env), stateRoot(env), stagesFolder(env)];
}

/** The credential stores and Sobre's own folders that exist, which a confined command finds empty. */
export function hiddenPaths(env: Environment, more: readonly string[] = [], shown: readonly string[] = []): string[] {
  const needed = outermost(shown);
  const home = homeFolder(env);
  return outermost([
    ...IN_HOME.map((path) => join(home, path)),
    ...inUserFolders(env),
    // A run that had no XDG variables wrote to the usual places, so those are hidden as well.
    ...inUserFolders({ HOME: home }),
    ...IN_SYSTEM,
    ...NAMED_BY.flatMap((name) => env[name] || []),
    ...hiddenByCaller(env),
    ...more,
  ]).filter((path) => !needed.includes(path) && !statSync(path).isCharacterDevice());
}

export function hidingMounts(paths: readonly string[]): string[] {
  return paths.flatMap((path) =>
    statSync(path).isDirectory() ? ["--tmpfs", path] : ["--dev-bind", "/dev/null", path],
  );
}

export const cachesOf = (env: Environment): Record<"XDG_CACHE_HOME" | "npm_config_cache", string> => ({
  XDG_CACHE_HOME: cacheFolder(env),
  npm_config_cache: join(homeFolder(env), ".npm"),
});

export const harmlessVariables = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => PASSED.test(name)));

/** A cache that does not exist yet could not be made in a read-only home, so the command is given another place. */
export function cachesInSandbox(env: Environment): ReturnType<typeof cachesOf> {
  const caches = cachesOf(env);
  const usable = (name: keyof typeof caches): string => (existsSync(caches[name]) ? caches[name] : `/dev/shm/${name}`);
  return { XDG_CACHE_HOME: usable("XDG_CACHE_HOME"), npm_config_cache: usable("npm_config_cache") };
}

export function minimalEnvironment(env: Environment): Environment {
  const moved = Object.entries(cachesInSandbox(env)).filter(([, folder]) => folder.startsWith("/dev/shm/"));
  // Each folder that the sandbox mounts looks like another filesystem, where git would stop looking for its repository.
  return { ...harmlessVariables(env), ...Object.fromEntries(moved), GIT_DISCOVERY_ACROSS_FILESYSTEM: "1" };
}
