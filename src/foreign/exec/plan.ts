// From a command line to the plan that applies what it did.
import { type BigIntStats, realpathSync, statSync } from "node:fs";
import { filePlan, type TreeStep } from "../../effects/files/index.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { isGitIndexPath } from "../../foundations/disk/git-index.ts";
import { isWithin, pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry, visitUnder } from "../../foundations/disk/trees.ts";
import { type Confinement, hiddenPaths, runStaged, type StagedRun } from "../../foundations/sandbox/index.ts";
import { Secrets } from "../../foundations/secrets/secrets.ts";
import type { Plan } from "../../index.ts";
import { listChanges } from "./changes.ts";
import { Channel } from "./channel.ts";
import { type ExecContext, explainStaging, planChanged } from "./errors.ts";
import { discardedPaths, refuseToDiscard } from "./leftovers.ts";
import { gatherPieces, mergeOf } from "./merge.ts";
import { previewsOf } from "./previews.ts";
import type { Facts } from "./result.ts";
import { fileStage, loadReviewed, type Reviewed, saveReviewed, workFolder } from "./stages.ts";

export interface CommandRequest extends Pick<Confinement, "isolated" | "shown" | "sockets"> {
  command: readonly string[];
  /** The folder in which the command may write. The default is the working folder. */
  root?: string | undefined;
  /** Folders that the command finds empty, but for the root. */
  hide?: readonly string[] | undefined;
  network?: boolean | undefined;
  /** Variables to add to the minimal environment. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Texts to mask in the command's output and in the diffs, before either is shown or stored. */
  secrets?: readonly string[] | undefined;
  /** The command's stdin, which is otherwise empty. */
  input?: string | Uint8Array | undefined;
  maxStagedBytes?: number | undefined;
  /** Text to leave out of stdout, such as a duration, so that equal runs give equal plans. */
  omit?: RegExp | undefined;
  /** The exit codes that mean success. The default is 0 alone. */
  succeeded?(exitCode: number): boolean;
}

const MOST_STAGED = 4 * 2 ** 30;
const MOST_OUTPUT = 256 * 2 ** 20;

function realRoot(given: string, hidden: readonly string[], ctx: ExecContext): string {
  const values = { root: given };
  if (!exactEntry(given) || !statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
    throw ctx.error("INVALID_ARGUMENTS", "The root {root} is not a folder.", { values });
  }
  const root = realpathSync.native(given);
  const closed = ["/proc", "/sys", ...hidden];
  if (root !== "/" && root !== "/dev" && !closed.some((folder) => isWithin(root, folder))) return root;
  throw ctx.error(
    "INVALID_ARGUMENTS",
    "{root} cannot be the root: it belongs to the system, or holds secrets or state.",
    {
      values,
      hint: "Name the folder that the command should change with --root.",
    },
  );
}

function foldersToHide({ hide = [] }: CommandRequest, root: string, ctx: ExecContext): string[] {
  return hide.map((folder) => {
    const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory();
    const real = isFolder ? realpathSync.native(folder) : undefined;
    if (real && real !== "/" && !isWithin(real, root)) return real;
    throw ctx.error("INVALID_ARGUMENTS", "{folder} cannot be hidden: name a folder outside the root, other than /.", {
      values: { folder },
    });
  });
}

async function run(
  request: CommandRequest,
  root: string,
  folder: string,
  secrets: Secrets,
  ctx: ExecContext,
): Promise<[StagedRun, Facts]> {
  const { command, network, isolated, shown, sockets, env, input, maxStagedBytes = MOST_STAGED } = request;
  const listen = (): Record<"stdout" | "stderr", Channel> => ({
    stdout: new Channel(secrets),
    stderr: new Channel(secrets),
  });
  let output = listen();
  const staged = await runStaged(command, {
    ...{ root, folder, network, isolated, shown, sockets, env, input, maxBytes: maxStagedBytes },
    ...{ hostEnv: ctx.env, hidden: ctx.stateFolders, signal: ctx.signal },
    emptied: foldersToHide(request, root, ctx),
    onOutput(chunk, channel) {
      output[channel].push(chunk);
      if (output[channel].total <= MOST_OUTPUT) return;
      throw failure("OUTPUT_TOO_LARGE", "The command wrote more than 256 MiB of output, so nothing was changed.");
    },
    onSlowCopy({ forWantOfStrace }) {
      const remedy = forWantOfStrace ? " With strace installed, most commands need no copy." : "";
      ctx.log(`Copying ${root} for the command to work on.${remedy}`);
    },
    onRestart() {
      output = listen();
    },
  });
  const stdout = output.stdout.text();
  const said = { stdout: request.omit ? stdout.replace(request.omit, "") : stdout, stderr: output.stderr.text() };
  return [staged, { exitCode: staged.exitCode, ...said, changes: [], ...(network && { network }) }];
}

function hintFor({ exitCode, stderr }: Facts, [program = ""]: readonly string[]): string | undefined {
  if (exitCode === 127 && /\s/.test(program)) return "No shell reads the command line. To use one, write: sh -c 'LINE'";
  if (/Read-only file system/.test(stderr))
    return "The command may write only inside its root. Name another with --root.";
  return undefined;
}

function commandFailed(facts: Facts, { command }: CommandRequest, ctx: ExecContext): Error {
  const hint = hintFor(facts, command);
  return ctx.error("COMMAND_FAILED", "The command exited with {exitCode}, so nothing was changed.", {
    values: { exitCode: facts.exitCode },
    ...(hint && { hint }),
    data: facts,
  });
}

async function planAfresh(request: CommandRequest, ctx: ExecContext): Promise<Reviewed> {
  const folder = workFolder(ctx);
  const startedAt = exactEntry(folder)?.ctimeNs ?? 0n;
  const hidden = hiddenPaths(ctx.env, ctx.stateFolders);
  const root = realRoot(request.root ?? ".", hidden, ctx);
  const secrets = new Secrets();
  secrets.add(request.secrets);
  const [staged, facts] = await run(request, root, folder, secrets, ctx);
  if (!(request.succeeded?.(facts.exitCode) ?? facts.exitCode === 0)) throw commandFailed(facts, request, ctx);

  // The copy of something that has gone since would bring it back.
  const gone = staged.differences.find(({ vanished }) => vanished);
  if (gone) throw planChanged(`${gone.path || root} has been removed or replaced.`, ctx);
  const merge = mergeOf(staged, root, `${folder}/pieces`, startedAt);
  const entries = new Map(staged.differences.map(({ path, after }) => [path, after]));
  const listed = listChanges(merge, { ...staged, root, staged: entries, hidden }, ctx);
  facts.changes = listed.filter(({ implied }) => !implied).map(({ change }) => change);
  refuseToDiscard(listed, staged, ctx);
  const discarded = discardedPaths(listed, staged.leftovers, ctx);
  const preview = await previewsOf(listed, secrets.redact);
  const reviewed = { facts, preview, discarded, leftRunning: staged.leftRunning, startedAt: `${startedAt}` };
  if (facts.changes.length === 0) return { ...reviewed, steps: [] };
  gatherPieces(merge, staged);
  const step = fileStage(filePlan(ctx).merge(root, merge), facts, ctx);
  return { ...reviewed, steps: [step] };
}

/**
 * A change time cannot be set back, so this also sees an edit that kept the size and the modification time. Once the
 * step has its stamps, they vouch for folders and for git's index, whose times a mere `git status` renews.
 */
function requireUntouched({ tree }: TreeStep, startedAt: bigint, isStamped: boolean, ctx: ExecContext): void {
  function look(path: string, entry: BigIntStats | undefined): void {
    if (isStamped && (entry?.isDirectory() || isGitIndexPath(path))) return;
    if (!entry || entry.ctimeNs > startedAt) throw planChanged(`${path} has been changed or removed.`, ctx);
  }
  for (const path of tree.takes.map((piece) => pathOf("path", piece))) {
    const entry = exactEntry(path);
    look(path, entry);
    if (entry?.isDirectory()) visitUnder(path, look);
  }
  for (const path of tree.adjustments.map((adjustment) => pathOf("path", adjustment))) {
    const entry = exactEntry(path);
    if (entry?.isFile()) look(path, entry);
  }
}

/**
 * Runs a command in the sandbox and plans what it changed, for `commandSteps` to apply. Under `--expect-plan` it runs
 * nothing, and gives the plan of that dry run.
 */
export async function planCommand(request: CommandRequest, ctx: ExecContext): Promise<Plan<TreeStep, Facts>> {
  const plan =
    ctx.expectPlan === undefined
      ? await planAfresh(request, ctx).catch((error) => Promise.reject(explainStaging(error, ctx)))
      : loadReviewed(ctx.expectPlan, ctx);
  if (!plan) throw planChanged("no dry run of the last 24 hours has that digest.", ctx);
  const { steps, facts, preview } = plan;
  for (const step of steps) requireUntouched(step, BigInt(plan.startedAt), ctx.expectPlan !== undefined, ctx);
  if (plan.discarded) ctx.warn("NOT_KEPT", `What the command left outside its root is thrown away: ${plan.discarded}`);
  if (plan.leftRunning) {
    ctx.warn("LEFT_RUNNING", "The command left processes running. They were ended, so their work may be unfinished.");
  }
  if (facts.network) {
    ctx.warn("NETWORK_USED", "The command ran with the network. Its effects there are neither previewed nor undone.");
  }
  return {
    steps,
    facts,
    preview,
    destructive: steps.length > 0,
    previewed: (digest) => saveReviewed(digest, plan, ctx),
  };
}
