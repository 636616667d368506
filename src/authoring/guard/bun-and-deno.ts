// Bun and Deno print from native code, and have no thread that can interrupt the main one. So there a tool always runs
// under a supervisor, and the supervised process moves stdout out of harm's way through the C library.
import { openSync } from "node:fs";
import { LINES, type Lines } from "./supervision.ts";

interface CLibrary {
  dup2(from: number, to: number): number;
  ioctl(fd: number, request: number): number;
}

interface DenoApi {
  build: { standalone?: boolean };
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

/** The arguments that start this program again, unless the system or the permissions rule out a supervisor. */
export function argumentsToRestart(): string[] | undefined {
  if (!loadCLibrary()) return undefined;
  const compiled = deno?.build.standalone || process.argv[1]?.startsWith("/$bunfs/");
  return compiled ? process.argv.slice(2) : [...process.execArgv, ...process.argv.slice(1)];
}

/** Points descriptor 1 at stderr, and gives the descriptors that now lead to stdout and to the supervisor. */
export function moveStdout(): Lines {
  const { dup2, ioctl } = loadCLibrary() as CLibrary;
  function copyOf(fd: number): number {
    // Deno writes only to descriptors that it has opened itself.
    const copy = openSync("/dev/null", "w");
    dup2(fd, copy);
    for (const each of fd > 2 ? [fd, copy] : [copy]) ioctl(each, FIOCLEX);
    return copy;
  }
  const lines = { stdoutFd: copyOf(1), reportFd: copyOf(LINES.reportFd) };
  dup2(2, 1);
  return lines;
}
