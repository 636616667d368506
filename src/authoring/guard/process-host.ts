import { fstatSync } from "node:fs";
import type { Channel, Host } from "../run/host.ts";
import { isTerminal } from "./descriptors.ts";

function terminalOf(fd: number): Channel["terminal"] {
  if (!isTerminal(fd)) return undefined;
  const stream =
    fd === 2 ? process.stderr : fd === 1 ? process.stdout : new (process.getBuiltinModule("node:tty").WriteStream)(fd);
  return {
    get columns(): number {
      return stream.columns || 80;
    },
  };
}

/** The real process as a host. Machine mode never asks about terminals, so finding out waits until someone does. */
export function processHost(stdoutFd: number, write: (fd: number, chunk: string | Uint8Array) => void): Host {
  const channel = (fd: number): Channel => {
    let known: { terminal: Channel["terminal"] } | undefined;
    return {
      write: (chunk) => write(fd, chunk),
      get terminal() {
        known ??= { terminal: terminalOf(fd) };
        return known.terminal;
      },
    };
  };
  const stdin = Object.getOwnPropertyDescriptor(process, "stdin");
  const host = {
    stdout: channel(stdoutFd),
    stderr: channel(2),
    env: process.env,
    stdin: () => stdin?.get?.call(process) ?? stdin?.value,
    get oneReader(): boolean {
      const [out, err] = [fstatSync(stdoutFd), fstatSync(2)];
      // Windows gives every pipe the number 0.
      return out.ino !== 0 && out.ino === err.ino && out.dev === err.dev && !out.isCharacterDevice();
    },
    get interactive(): boolean {
      // stdin comes second because it is often the null device, which is slow to tell from a terminal.
      return isTerminal(2) && isTerminal(0);
    },
  };
  return host;
}
