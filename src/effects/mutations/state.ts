// The state that a run works with, and the folder that a saved operation works in.

import { hostname, userInfo } from "node:os";
import type { Run } from "../../authoring/declaration/model.ts";
import type { Host } from "../../authoring/run/host.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { hiddenByCaller } from "../../foundations/contract/reach.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { stateRoot } from "../../foundations/disk/user-folders.ts";
import { realPath } from "../operations/identity.ts";
import type { Operation, Store } from "../operations/store.ts";
import { reasonOf, unavailable } from "../stores/driver.ts";
import { openStore, stateFolder, statePlace } from "../stores/open.ts";
import { type HasStore, openSupplied } from "../stores/supplied.ts";

/** What `sobre/testing` adds to a host. */
export interface TestHost extends Host {
  /** Gives an error to crash the run with. */
  atBoundary?(name: string): Error | undefined;
}

export interface RunState {
  store: Store;
  folder: string;
  /**
   * The real paths that steps must not touch: `folder`, the default home of all tools' state, and what a gateway hides.
   */
  folders: readonly string[];
  /** The user that runs this. `operations prune` spares other users' operations. */
  owner: string;
  boundary(name: string): void;
}

/** After a simulated crash the run unwinds through code that a dead process would never reach, so it may not write. */
function crashable(store: Store, { atBoundary, env }: TestHost): Pick<RunState, "store" | "boundary"> {
  let untilKilled = Number(env.SOBRE_CRASH_AT);
  let crash: Error | undefined;
  function boundary(name: string): void {
    if (--untilKilled === 0) process.kill(process.pid, "SIGKILL");
    crash ??= atBoundary?.(name);
    if (crash) throw crash;
  }
  if (!atBoundary) return { store, boundary };
  const get = (_: Store, member: keyof Store): unknown => {
    if (crash && member !== "lost") throw crash;
    const value = store[member];
    return typeof value === "function" ? value.bind(store) : value;
  };
  return { store: new Proxy(store, { get }), boundary };
}

/** Runs `work` with the tool's store. Losing hold of the store stops the run, programs that it started included. */
export async function withState<Result>(run: Run, work: (state: RunState) => Promise<Result>): Promise<Result> {
  const { tool, host } = run.call;
  const folder = stateFolder(tool.name, host.env);
  const open = (tool as HasStore).store;
  const isWarm = host.exclusive === true;
  const store = await (open ? openSupplied(() => open(tool.name, host.env)) : openStore(tool.name, host.env, isWarm));
  const user = `${process.getuid?.() ?? userInfo().username}`;
  // On a shared store, the vaults of one user's operations are still in one folder of one machine.
  const owner = store.shared ? `${user}@${hostname()}:${folder}` : user;
  const folders = [...new Set([realPath(folder), realPath(stateRoot(host.env)), ...hiddenByCaller(host.env)])];
  const stop = (): void => run.lifetime.cancel(store.lost.reason);
  store.lost.addEventListener("abort", stop);
  try {
    return await work({ ...crashable(store, host), folder, folders, owner });
  } finally {
    store.lost.removeEventListener("abort", stop);
    await store.close();
  }
}

/** Turns a system error in the state folder, or on the way to it, into a refusal. Any other comes back as it is. */
export function explainInState(error: unknown, { call }: Run, { folder }: RunState): unknown {
  // An error on a descriptor names no file.
  const { syscall, path = folder, dest = path } = (error ?? {}) as NodeJS.ErrnoException & { dest?: string };
  if (!syscall || !(isWithin(dest, folder) || isWithin(folder, dest))) return error;
  return unavailable(statePlace(call.tool.name, call.host.env), reasonOf(error as Error), error);
}

/** Runs `work` in the folder that the operation's relative paths start from. */
export async function inFolderOf<Result>(
  run: Run,
  { id, header }: Operation,
  work: () => Promise<Result>,
): Promise<Result> {
  const [here, folder] = [process.cwd(), header.folder];
  if (folder === undefined || folder === here) return work();
  try {
    // A server's other calls share the working folder.
    const { host } = run.call;
    if (!host.overseer && !("atBoundary" in host) && !host.exclusive) throw new Error("The working folder is shared.");
    process.chdir(folder);
  } catch (cause) {
    throw failure(
      "OPERATION_ID_REUSED",
      "Operation {id} has paths that start from {folder}, which this run cannot enter.",
      {
        values: { id, folder },
        hint: "Run the command from that folder.",
        cause,
      },
    );
  }
  try {
    return await work();
  } finally {
    process.chdir(here);
  }
}
