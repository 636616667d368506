// A run shows that it is alive by two signs, a lock and a socket. The kernel removes both however the process ends.
//
// A lock on a file in the state folder is seen by everyone who shares that folder, in other containers too. But a
// process loses its locks on a file when it closes any descriptor of it, as a step does that reads a home folder.
// So the run also listens on a socket, which no file operation can release.
import { closeSync, existsSync, rmSync } from "node:fs";
import type { Server } from "node:net";
import { join } from "node:path";
import { Sqlite } from "../sqlite/connection.ts";
import { makePrivateFile } from "./private-files.ts";

const codeOf = (error: unknown): string => (error as { code?: string }).code ?? "";
const lockPath = (folder: string, name: string): string => join(folder, `${encodeURIComponent(name)}.lock`);

function addressOf(holder: string): string {
  const name = `sobre-${encodeURIComponent(holder)}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  // Some versions of Node.js pad a name in Linux's abstract namespace, so this one leaves no room for it.
  return process.platform === "linux" ? `\0${name}`.padEnd(108, "-") : `/tmp/${name}.sock`;
}

/** Waits for the exclusive lock on an empty file. Closing the connection lets go of it. */
export function lockFile(folder: string, name: string): Sqlite {
  const path = lockPath(folder, name);
  try {
    closeSync(makePrivateFile(path));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  const lock = new Sqlite();
  lock.attach(path, "lock", "rwc");
  lock.exec("PRAGMA lock.journal_mode = MEMORY; BEGIN EXCLUSIVE");
  return lock;
}

export function removeLockFile(folder: string, name: string): void {
  rmSync(lockPath(folder, name), { force: true });
}

export function isLocked(folder: string, name: string): boolean {
  const path = lockPath(folder, name);
  if (!existsSync(path)) return false;
  const probe = new Sqlite({ busyMs: 0 });
  try {
    // Attaching reads the schema, which an exclusive lock forbids.
    probe.attach(path, "lock", "ro");
    return false;
  } catch (error) {
    if (codeOf(error).startsWith("SQLITE_BUSY")) return true;
    // The file has just been removed, or is another user's. Either way the socket decides.
    if (codeOf(error).startsWith("SQLITE_CANTOPEN") || !existsSync(path)) return false;
    throw error;
  } finally {
    probe.close();
  }
}

function listen(holder: string): Promise<Server> {
  const server = process.getBuiltinModule("node:net").createServer((socket) => socket.destroy());
  return new Promise((resolve) => {
    // A sandbox may forbid sockets, and the file's lock is then the only sign.
    server.on("error", () => resolve(server));
    server.listen({ path: addressOf(holder), exclusive: true }, () => resolve(server)).unref();
  });
}

function isListening(holder: string): Promise<boolean> {
  const socket = process.getBuiltinModule("node:net").connect(addressOf(holder));
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => resolve(true));
    // A holder that is busy accepts nobody, so its queue can fill up.
    socket.on("error", (error) => resolve(codeOf(error) === "EAGAIN"));
  }).finally(() => socket.destroy());
}

/** Shows both signs, and gives the function that takes them away. */
export async function showPresence(folder: string, holder: string): Promise<() => void> {
  const server = await listen(holder);
  try {
    const lock = lockFile(folder, holder);
    return () => {
      lock.close();
      removeLockFile(folder, holder);
      server.close();
    };
  } catch (error) {
    server.close();
    removeLockFile(folder, holder);
    throw error;
  }
}

export async function isPresent(folder: string, holder: string): Promise<boolean> {
  return isLocked(folder, holder) || isListening(holder);
}
