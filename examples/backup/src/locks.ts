import { readdir, unlink } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Ending } from "./errors.ts";
import { folderOf } from "./folders.ts";
import type { Call, Restic } from "./restic.ts";

interface Lock {
  time: string;
  exclusive: boolean;
  hostname: string;
  pid: number;
}

/** What a restic command needs: `backup` and `restore` share a repository; `check` and `forget` do not. */
type Access = "shared" | "exclusive";

const LOCKED = 11;
const STALE_MS = 30 * 60_000;

/** restic's own rule: a lock is stale when it is old, or when its process on this machine is gone. */
function isHeld(lock: Lock): boolean {
  if (Date.now() - Date.parse(lock.time) > STALE_MS) return false;
  try {
    return lock.hostname !== hostname() || process.kill(lock.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

async function readLocks(restic: Restic): Promise<Lock[]> {
  const ids: string[] = [];
  await restic.look(["list", "locks"], { onText: (line) => /^[0-9a-f]{64}$/.test(line) && ids.push(line) });
  const locks: Lock[] = [];
  for (const id of ids) {
    let text = "";
    // It fails if the lock has been released meanwhile.
    const { exitCode } = await restic.look(["cat", "lock", id], { accept: [1], onText: (line) => (text += line) });
    if (exitCode === 0) locks.push(JSON.parse(text));
  }
  return locks;
}

/** Fails as a command with this access would, without taking a lock. It tries the password on the way. */
export async function requireAccess(restic: Restic, access: Access): Promise<void> {
  const inTheWay = (await readLocks(restic)).filter((lock) => lock.exclusive || access === "exclusive");
  if (inTheWay.some(isHeld)) throw restic.failure({ exitCode: LOCKED, reason: "" });
}

/** Runs a command that takes a lock. restic gives way even to a dead process's lock, so those are removed for it. */
export async function runLocking<Message>(
  restic: Restic,
  access: Access,
  args: readonly string[],
  call: Call<Message>,
): Promise<Ending> {
  const ending = await restic.run(args, { ...call, accept: [LOCKED, ...(call.accept ?? [])] });
  if (ending.exitCode !== LOCKED) return ending;
  await requireAccess(restic, access);
  await removeStaleLocks(restic);
  return restic.run(args, call);
}

/** `unlock` may fail: a lock that stays undoes no work, and is reported by the next command that it stops. */
export async function removeStaleLocks(restic: Restic): Promise<void> {
  await restic.run(["--no-cache", "unlock"], { accept: [1] });
  // restic never removes a lock that it was killed while writing. A live one would write its own again.
  const folder = folderOf(restic.repo);
  const names = folder ? await readdir(join(folder, "locks")).catch(() => []) : [];
  for (const name of names.filter((one) => /^[0-9a-f]{64}-tmp-\d+$/.test(one))) {
    await unlink(join(folder as string, "locks", name)).catch(() => {});
  }
}
