// Children lead their own process groups, so nothing ends them with this process unless this module does.
import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { endTreesNow } from "./tree.ts";

const GRACE_SECONDS = 1;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * SIGKILL and heap exhaustion run none of our code, but they close our pipes. One shell, outside our process group,
 * reads the current list of groups from such a pipe, and ends those on the last list when it closes.
 */
const GUARDIAN = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; sleep ${GRACE_SECONDS}; kill -s KILL -- $groups`;

const leaders = new Set<number>();
let guardian: Socket | undefined;

/** Call it before the first child is spawned, so that no child runs unguarded while the shell starts. */
export function startGuardian(): void {
  if (guardian?.writable || process.platform === "win32") return;
  const shell = spawn("/bin/sh", ["-c", GUARDIAN, "sobre-guardian"], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A system without a shell loses only this last line of defence.
  shell.on("error", () => {}).unref();
  guardian = (shell.stdin as Socket | undefined)?.on("error", () => {}).unref();
}

function tellGuardian(): void {
  guardian?.write(`${[...leaders].map((leader) => -leader).join(" ")}\n`);
}

function endAll(): void {
  endTreesNow([...leaders], GRACE_SECONDS * 1000);
  for (const leader of leaders) release(leader);
}

function onSignal(signal: NodeJS.Signals): void {
  // Other libraries also re-raise a signal only when they are its last listener, so they must not see this one.
  process.off(signal, onSignal);
  if (process.listenerCount(signal) > 0) {
    process.nextTick(() => leaders.size > 0 && listen(signal));
    return;
  }
  endAll();
  process.kill(process.pid, signal);
}

function listen(signal: NodeJS.Signals): void {
  if (!process.listeners(signal).includes(onSignal)) process.prependListener(signal, onSignal);
}

/** From now on the leader's tree ends when this process does, however that happens. */
export function hold(leader: number): void {
  if (leaders.size === 0) {
    // First, because another `exit` listener may end the process on the spot.
    process.prependListener("exit", endAll);
    SIGNALS.forEach(listen);
  }
  leaders.add(leader);
  tellGuardian();
}

export function release(leader: number): void {
  if (!leaders.delete(leader)) return;
  tellGuardian();
  if (leaders.size > 0) return;
  process.off("exit", endAll);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}
