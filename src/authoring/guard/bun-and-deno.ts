// Bun and Deno print from native code, and have no thread that can interrupt the main one. So there a tool always runs
// under a supervisor, and the C library does the work on descriptors that they get wrong.

import { openSync } from "node:fs";
import { ownScript } from "../../foundations/process/self.ts";
import { LINES, type Lines, type Restart } from "./supervision.ts";

interface CLibrary {
  dup2(from: number, to: number): number;
  ioctl(fd: number, request: number): number;
}

interface DenoApi {
  permissions: { querySync(permission: { name: string }): { state: string } };
  dlopen(path: string, symbols: object): { symbols: CLibrary };
}

const deno = (globalThis as { Deno?: DenoApi }).Deno;
const onMac = process.platform === "darwin";
/** The request that closes a descriptor when a child is started. */
const FIOCLEX = onMac ? 0x20006601 : 0x5451;

function loadCLibrary(): CLibrary | undefined {
  const granted = (name: string): boolean => !deno || deno.permissions.querySync({ name }).state === "granted";
  if (!granted("run") || !granted("ffi")) return undefined;
  const { dlopen } = deno ?? (process.getBuiltinModule("bun:ffi") as Pick<DenoApi, "dlopen">);
  const call = deno ? { parameters: ["i32", "i32"], result: "i32" } : { args: ["i32", "i32"], returns: "i32" };
  try {
    return dlopen(onMac ? "libSystem.B.dylib" : "libc.so.6", { dup2: call, ioctl: call }).symbols;
  } catch {
    return undefined;
  }
}

/** Deno writes only to descriptors that it has opened itself. */
function copyOf(fd: number, { dup2, ioctl }: CLibrary): number {
  const copy = openSync("/dev/null", "w");
  dup2(fd, copy);
  ioctl(copy, FIOCLEX);
  return copy;
}

/** How to start this program again, unless the system or the permissions rule out a supervisor. */
export function restart(): Restart | undefined {
  const library = loadCLibrary();
  if (!library) return undefined;
  const args = [...ownScript(), ...process.argv.slice(2)];
  // Both set a child's descriptors one after another, so by its turn descriptor 1 would have become stderr.
  return { args, stdoutFd: copyOf(1, library) };
}

/** Makes the supervisor's descriptors usable here, and keeps them from this process's children. */
export function adoptLines(): Lines {
  const library = loadCLibrary() as CLibrary;
  for (const fd of Object.values(LINES)) library.ioctl(fd, FIOCLEX);
  return { stdoutFd: copyOf(LINES.stdoutFd, library), reportFd: copyOf(LINES.reportFd, library) };
}
