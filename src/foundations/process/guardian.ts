import { spawn } from "node:child_process";
import type { Socket } from "node:net";

export const GUARDIAN_GRACE_SECONDS = 1;

/**
 * SIGKILL and heap exhaustion run none of our code, but they close our pipes. One shell, outside our process group,
 * reads the current list of processes from such a pipe, and ends those on the last list when it closes.
 */
const GUARDIAN = `while read -r line; do wards=$line; done
[ -n "$wards" ] || exit 0
kill -s TERM -- $wards; sleep ${GUARDIAN_GRACE_SECONDS}; kill -s KILL -- $wards`;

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
  guardian = (shell.stdin as Socket | undefined)?.on("error", () => {});
  guardian?.unref?.();
}

/** Names all that must not outlive this process: processes by their ids, and groups by their negated ids. */
export function tellGuardian(wards: readonly number[]): void {
  guardian?.write(`${wards.join(" ")}\n`);
}
