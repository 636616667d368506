// Writes the shell line that repeats a run, with the commands that came before it.
import type { Environment } from "../../foundations/disk/user-folders.ts";
import type { Observed, Run } from "./run.ts";
import { shellLine, shellWord } from "./shell.ts";
import { WIRINGS, type Wiring } from "./wiring.ts";
import type { Workspace } from "./workspace.ts";

/** Long enough for a tool that is not waiting to end, even on a busy machine. */
const PATIENCE_SECONDS = 8;

type Seen = Pick<Observed, "stopped" | "times" | "changes">;

/** How a person would do in a shell what a probe does in code. */
export interface Retelling {
  /** A command whose output stands for stdin. */
  feed?: string;
  /** Rewrites the tool's own command. */
  retell?(command: string, seen: Seen): string;
}

type Told = Retelling & { env?: Environment; stdin?: string | null; wiring?: Wiring };

const assignments = (env: Environment): string[] =>
  Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));

export function commandOf(words: readonly string[], told: Told, seen: Seen): string {
  const { env = {}, stdin, wiring, retell } = told;
  const variables = assignments(env);
  const plain = shellLine([...(variables.length > 0 ? ["env", ...variables] : []), ...words]);
  const hung = !retell && (seen.stopped === "time" || seen.stopped === "probe");
  const own = retell?.(plain, seen) ?? (hung ? `timeout --foreground -k 1 ${PATIENCE_SECONDS} ${plain}` : plain);
  const wired = wiring ? WIRINGS[wiring].line(own) : own;
  const silence = stdin === null && hung ? `sleep ${PATIENCE_SECONDS + 1}` : undefined;
  const feed = told.feed ?? (typeof stdin === "string" ? `printf %s ${shellWord(stdin)}` : silence);
  return feed ? `${feed} | ${wired}` : wired;
}

/** Everything that has been run in a workspace. Real runs get a temporary state, to leave the user's own alone. */
export function lineOf({ history, hasState }: Workspace, env: Environment): string {
  const exported = [...(hasState ? ['SOBRE_STATE="$(mktemp -d)"'] : []), ...assignments(env).map(shellWord)];
  return [...(exported.length > 0 ? [`export ${exported.join(" ")}`] : []), ...history].join("; ");
}

/** A digest or a cursor may be good only in the copy that it came from, so the reproduction takes its own. */
export function carriedFrom(earlier: Run, workspace: Workspace, key: "planDigest" | "nextCursor"): Retelling {
  const kept = `${key}=$(${earlier.command} | sed 's/.*"${key}": *"\\([^"]*\\)".*/\\1/')`;
  workspace.history[workspace.history.lastIndexOf(earlier.command)] = kept;
  const flag = key === "planDigest" ? "--expect-plan" : "--cursor";
  const word = shellWord(`${flag}=${earlier.envelope?.meta?.[key]}`);
  return { retell: (command) => command.replace(word, () => `${flag}="$${key}"`) };
}
