import { statSync } from "node:fs";
import { homedir } from "node:os";
import { type Context, type ExecOptions, type Scope, scope } from "sobre";
import * as v from "valibot";
import { type Code, errors } from "./errors.ts";
import { folderOf } from "./folders.ts";
import { Restic, requireRestic } from "./restic.ts";

export const path = (description: string) => v.pipe(v.string(), v.nonEmpty(), v.description(description));

const options = v.object({
  repo: path("The repository: a folder, or any location that restic takes"),
  password: v.optional(v.pipe(v.string(), v.description("Its password. RESTIC_PASSWORD_FILE works too"))),
});
type Options = { options: v.InferOutput<typeof options> };

/** A well-formed `user:password@` or `token@` in a web address. */
const LOGIN = /(?<=https?:\/\/)(?:[\w.~!$&'()*+,;=:@-]|%[\da-f]{2})+@/i;
/** Credentials in any other form, of which restic's messages could quote parts. An SSH user's name is not secret. */
const OTHER_CREDENTIALS = /^(?:(?!sftp:|local:)\w{2,}:.*[@?]|sftp:\/\/[^@]*:[^@]*@|rclone:.*=)/s;

/** For a mutation's `paths`. */
export const repoIfLocal = ({ options }: Options): "repo"[] => (folderOf(options.repo) ? ["repo"] : []);

function isBlocked(folder: string): boolean {
  try {
    return !statSync(folder).isDirectory();
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** `--password-file` comes first. Without it restic picks from its own variables, as its users expect. */
function passwordVariables(ctx: Context<Code> & Options): ExecOptions["env"] {
  const { password } = ctx.options;
  const { RESTIC_PASSWORD, RESTIC_PASSWORD_FILE, RESTIC_PASSWORD_COMMAND } = ctx.env;
  if (password !== undefined && password !== RESTIC_PASSWORD) {
    // restic trims a password file too.
    ctx.secret(password.trim());
    return { RESTIC_PASSWORD: password.trim(), RESTIC_PASSWORD_FILE: undefined, RESTIC_PASSWORD_COMMAND: undefined };
  }
  if (RESTIC_PASSWORD || RESTIC_PASSWORD_FILE || RESTIC_PASSWORD_COMMAND) return {};
  throw ctx.error("INVALID_ARGUMENTS", "The repository's password is required.", {
    hint: "Give --password-file, or set RESTIC_PASSWORD or RESTIC_PASSWORD_FILE.",
  });
}

/** restic reads these from the environment by itself, and would take a `~` in them for a folder's name. */
const PATH_VARIABLES = ["RESTIC_PASSWORD_FILE", "RESTIC_CACHE_DIR", "RESTIC_CACERT", "RESTIC_TLS_CLIENT_CERT"];
/** The back ends' credentials, which restic's messages might quote. */
const SECRET_VARIABLE = /^(RESTIC|AWS|AZURE|B2|GOOGLE|OS|ST|RCLONE)_(\w*_)?(KEY|SECRET|PASS|PASSWORD|TOKEN|SAS)$/;

const withHome = (path: string): string => path.replace(/(?<=^|^local:)~(?=\/|$)/, () => homedir());

/** Declares commands that take a repository and its password, and find `restic` in their context. */
export const repository: Scope<Options & { restic: Restic }, Code> = scope({
  options,
  flags: {
    repo: { short: "r", path: true, env: "RESTIC_REPOSITORY" },
    password: { secret: true, env: "RESTIC_PASSWORD" },
  },
  errors,
}).use(async (ctx, next) => {
  const location = withHome(ctx.options.repo);
  for (const [name, value] of Object.entries(ctx.env)) if (value && SECRET_VARIABLE.test(name)) ctx.secret(value);
  const paths = Object.fromEntries(PATH_VARIABLES.map((name) => [name, ctx.env[name] && withHome(ctx.env[name])]));
  for (const login of LOGIN.exec(location) ?? []) ctx.secret(login);
  const repo = location.replace(LOGIN, "");
  if (OTHER_CREDENTIALS.test(repo)) {
    throw ctx.error("INVALID_ARGUMENTS", "The repository's location holds credentials that cannot be kept secret.", {
      hint: "Percent-encode a URL's password, or use the backend's variables, such as RESTIC_REST_PASSWORD.",
    });
  }
  const restic = new Restic(repo, { RESTIC_REPOSITORY: location, ...paths, ...passwordVariables(ctx) }, ctx);
  await requireRestic(ctx);
  // restic would take this for a passing fault, and retry for 15 minutes.
  const folder = folderOf(repo);
  if (folder !== undefined && isBlocked(folder)) {
    throw ctx.error("REPOSITORY_NOT_FOUND", "{repo} is not a folder that can be opened.", { values: { repo } });
  }
  return next({ restic });
});
