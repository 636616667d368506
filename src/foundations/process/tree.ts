import { spawnSync } from "node:child_process";
import { runningProcesses } from "./table.ts";

/** How long SIGKILL is given to take effect. A process in uninterruptible sleep can outlast any wait. */
const KILL_WAIT_MS = 500;
const POLL_MS = 20;

/** Tells whether anyone was there to receive it. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Adds the groups that descendants made for themselves, and drops those in which nothing runs any more. */
function followGroups(groups: ReadonlySet<number>): Set<number> {
  const table = runningProcesses();
  const found = new Set(table.filter((row) => groups.has(row.group)));
  for (const ancestor of found) {
    for (const row of table) if (row.parent === ancestor.pid || row.group === ancestor.group) found.add(row);
  }
  return new Set([...found].map((row) => row.group));
}

/** Yields whenever it has to wait, so that one procedure serves both a running event loop and an `exit` hook. */
function* endingSteps(leaders: readonly number[], graceMs: number): Generator<void> {
  if (process.platform === "win32") {
    for (const pid of leaders) spawnSync("taskkill", ["/pid", `${pid}`, "/t", "/f"], { windowsHide: true });
    return;
  }
  let groups = new Set(leaders.filter((leader) => signalGroup(leader, 0)));
  const asked = new Set<number>();
  const killAt = performance.now() + graceMs;
  while (groups.size > 0 && performance.now() < killAt + KILL_WAIT_MS) {
    groups = followGroups(groups);
    const leading = leaders.filter((leader) => groups.has(leader));
    if (performance.now() >= killAt) {
      for (const group of groups) signalGroup(group, "SIGKILL");
    } else {
      // A program gets the chance to wind down its own children before they are asked directly.
      for (const group of leading.length > 0 ? leading : groups) {
        if (!asked.has(group)) signalGroup(group, "SIGTERM");
        asked.add(group);
      }
    }
    if (groups.size > 0) yield;
  }
  // A stalled event loop may have slept through the whole time for SIGKILL.
  for (const group of groups) signalGroup(group, "SIGKILL");
}

/** Sends SIGTERM to a group leader's tree, and SIGKILL to what is left of it after `graceMs`. */
export async function endTree(leader: number, graceMs: number): Promise<void> {
  for (const _ of endingSteps([leader], graceMs)) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

export function endTreesNow(leaders: readonly number[], graceMs: number): void {
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const _ of endingSteps(leaders, graceMs)) Atomics.wait(never, 0, 0, POLL_MS);
}
