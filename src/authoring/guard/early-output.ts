// A module imported after Sobre can print before `main` is called, and until then nobody knows whether it will be: the
// process may be a test runner, or a program that hands only some commands to Sobre. So when the command line asks for
// a machine format, output is held from the moment of import. `main` claims it; otherwise it goes where it was bound.
import { captureOutput } from "./capture.ts";
import { writeFully } from "./descriptors.ts";
import { type Receiver, shared } from "./shared-state.ts";

const HELD_BYTES = 1024 * 1024;
/** How long output is held while the program awaits its own set-up. */
const HELD_MS = 2000;

let heldBytes = 0;

function receive(fd: 1 | 2, chunk: Buffer): void {
  if (shared.owner) return void shared.owner(fd, chunk);
  if (shared.held.push([fd, Buffer.from(chunk)]) === 1) setTimeout(release, HELD_MS).unref();
  heldBytes += chunk.length;
  if (heldBytes > HELD_BYTES) release();
}

function release(): void {
  if (shared.owner) return;
  process.off("exit", release);
  shared.stopCapturing?.();
  shared.stopCapturing = undefined;
  try {
    for (const [fd, chunk] of shared.held.splice(0)) writeFully(fd, chunk);
  } catch {
    // A reader that has gone is noticed by the program's next write.
  }
}

export function holdEarlyOutput(): void {
  shared.stopCapturing = captureOutput(receive);
  process.on("exit", release);
}

/** Output is being held, so stdout is still empty and nobody has taken charge of it. */
export const isHolding = (): boolean => shared.stopCapturing !== undefined && !shared.owner;

/** Sends all stray output to `receiver`, beginning with what was held. */
export function claimOutput(receiver: Receiver): void {
  shared.owner = receiver;
  shared.stopCapturing ??= captureOutput(receive);
  for (const [fd, chunk] of shared.held.splice(0)) receiver(fd, chunk);
}
