import { captureOutput, type Receiver } from "./capture.ts";
import { writeFully } from "./descriptors.ts";

// A module imported after Sobre can print before `main` is called, and until then nobody knows whether it will be: the
// process may be a test runner, or a program that hands only some commands to Sobre. So output is held from the moment
// of import. `main` claims it; otherwise it goes where it was bound, and the process is left as it was found.

const HELD_BYTES = 1024 * 1024;
/** A command line that asks for a machine format is worth waiting on while the program awaits its own set-up. */
const MACHINE_MODE_WAIT_MS = 2000;

const held: [1 | 2, Buffer][] = [];
let heldBytes = 0;
let owner: Receiver | undefined;
let stopCapturing: (() => void) | undefined;

function receive(fd: 1 | 2, chunk: Buffer): void {
  if (owner) {
    owner(fd, chunk);
    return;
  }
  held.push([fd, Buffer.from(chunk)]);
  heldBytes += chunk.length;
  if (heldBytes > HELD_BYTES) release();
}

function release(): void {
  if (owner) return;
  process.off("exit", release);
  stopCapturing?.();
  stopCapturing = undefined;
  try {
    for (const [fd, chunk] of held.splice(0)) writeFully(fd, chunk);
  } catch {
    // A reader that has gone is noticed by the program's next write.
  }
}

export function holdEarlyOutput(): void {
  // A worker's output goes through its parent. Asking `worker_threads` would load it, and only a worker cannot chdir.
  if ("disabled" in process.chdir) return;
  stopCapturing = captureOutput(receive);
  process.on("exit", release);
  const machineMode = process.argv.some((word) => /^(?:--json(?:=.*)?|--mcp|(?:--format=)?(?:nd)?json)$/.test(word));
  (machineMode ? setTimeout(release, MACHINE_MODE_WAIT_MS) : setImmediate(release)).unref();
}

/** Sends all stray output to `receiver`, beginning with what was held. */
export function claimOutput(receiver: Receiver): void {
  owner = receiver;
  stopCapturing ??= captureOutput(receive);
  for (const [fd, chunk] of held.splice(0)) receiver(fd, chunk);
}
