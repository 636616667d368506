import { fstatSync, readFileSync, realpathSync } from "node:fs";
import * as v from "valibot";
import { described } from "../../foundations/codec/described.ts";
import { parseSize } from "../../foundations/contract/quantities.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { hiddenPaths } from "../../foundations/sandbox/index.ts";
import { isWorthMasking, likelySecretsOf } from "../../foundations/secrets/variables.ts";
import { type Command, mutation } from "../../index.ts";
import type { ExecContext } from "./errors.ts";
import { commandOutput, commandResult, commandSteps, commandText, planCommand } from "./index.ts";

/** `NAME=VALUE` sets a variable, and `NAME` passes on the caller's. Also gives the values that must not be shown. */
function variablesOf(given: readonly string[], ctx: ExecContext): { env: Record<string, string>; secrets: string[] } {
  const env = new Map<string, string>();
  const secrets: string[] = [];
  for (const text of given) {
    const cut = text.indexOf("=");
    const name = cut < 0 ? text : text.slice(0, cut);
    const value = cut < 0 ? ctx.env[name] : text.slice(cut + 1);
    if (value === undefined) {
      throw ctx.error("INVALID_ARGUMENTS", "--env names {name}, which is not set.", { values: { name } });
    }
    env.set(name, value);
    const likely = likelySecretsOf(name, value);
    secrets.push(...likely);
    // Whatever its name, a variable may have been passed by name to keep it off the command line.
    if (cut < 0 && isWorthMasking(value)) secrets.push(value);
    // The journal leaves out the whole pair. The bare value could be part of a path that an undo needs.
    if (cut >= 0 && likely.length > 0) ctx.secret(text);
  }
  return { env: Object.fromEntries(env), secrets };
}

/** The command may run twice, so its input is read whole beforehand. */
function inputFrom(file: string | undefined, ctx: ExecContext): Buffer | undefined {
  if (ctx.expectPlan !== undefined) return undefined;
  if (file === undefined) {
    const stdin = fstatSync(0);
    const isRedirected = stdin.isFIFO() || (stdin.isFile() && stdin.size > 0);
    if (isRedirected) ctx.log("The command's stdin is empty. To give it this one, add --stdin /dev/stdin.");
    return undefined;
  }
  const unreadable = (reason: string): Error =>
    ctx.error("INVALID_ARGUMENTS", "--stdin names {file}, which cannot be read: {reason}", {
      values: { file, reason },
    });
  try {
    const real = realpathSync(file);
    if (!hiddenPaths(ctx.env, ctx.stateFolders).some((hidden) => isWithin(real, hidden))) return readFileSync(file);
  } catch (error) {
    throw unreadable((error as NodeJS.ErrnoException).code ?? "");
  }
  throw unreadable("it holds credentials or Sobre's state.");
}

const exec: Command = mutation({
  ...commandSteps,
  summary: "Run any command in a sandbox, show what it changes, and apply that with an undo",
  effect: "destructive",
  input: v.object({
    command: v.pipe(
      v.array(v.string()),
      v.minLength(1),
      v.description("The command line, after --"),
      v.metadata({ "x-command": true }),
    ),
    root: v.optional(described(v.string(), "The folder in which the command may write"), "."),
    hide: v.optional(described(v.array(v.string()), "A folder that the command finds empty, but for the root"), []),
    isolate: v.optional(described(v.boolean(), "Let it read only the root and the system's programs"), false),
    network: v.optional(
      described(v.boolean(), "Let it use the network. Those effects are not previewed or undone"),
      false,
    ),
    env: v.optional(described(v.array(v.string()), "A variable to pass on, as NAME, or to set, as NAME=VALUE"), []),
    stdin: v.optional(described(v.string(), "A file for the command to read as its stdin, which is otherwise empty")),
    maxStaged: v.optional(described(v.string(), "The most that the command may write"), "4GiB"),
  }),
  positional: ["command"],
  flags: { root: { path: true }, hide: { path: true }, stdin: { path: true } },
  output: commandOutput,
  timeout: "30m",
  examples: [
    { args: ["--dry-run", "--", "sh", "-c", "echo hello > greeting.txt"], summary: "See what a command would change" },
  ],
  lock: ({ root }) => ({ path: root }),
  plan({ isolate, env, stdin, maxStaged, ...request }, ctx) {
    const maxStagedBytes = parseSize(maxStaged);
    if (maxStagedBytes === undefined)
      throw ctx.error("INVALID_ARGUMENTS", "--max-staged must be a size such as 500MB.");
    const given = { input: inputFrom(stdin, ctx), ...variablesOf(env, ctx) };
    return planCommand({ ...request, ...given, isolated: isolate, maxStagedBytes }, ctx);
  },
  result: commandResult,
  text: commandText,
});

export default exec;
