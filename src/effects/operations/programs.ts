// The programs of a run that was killed outlive it for a moment, and may yet finish their work.
import { readdirSync, readFileSync } from "node:fs";
import { failure } from "../../foundations/contract/failure.ts";

/** Holds the step's key in the environment of the programs that it starts, and so of their descendants. */
export const STEP_VARIABLE = "SOBRE_STEP";

/** Programs are killed a second after their run dies. Not all of them show in /proc, so a new run waits this long. */
const CUSTODY_MS = 2000;
/** A program that is still there after this long has escaped being killed. */
const PATIENCE_MS = 5000;
const POLL_MS = 100;

function environmentOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

function findSurvivor(key: string): string | undefined {
  if (process.platform !== "linux") return;
  return readdirSync("/proc").find((pid) => Number(pid) && environmentOf(pid).includes(`${STEP_VARIABLE}=${key}\0`));
}

/** Waits until the programs of a dead run's step are gone, and refuses if one has escaped being killed. */
export async function outlastPrograms(key: string, signal: AbortSignal): Promise<void> {
  const began = performance.now();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    signal.throwIfAborted();
    const waited = performance.now() - began;
    if (waited < CUSTODY_MS) continue;
    const pid = findSurvivor(key);
    if (!pid) return;
    if (waited < PATIENCE_MS) continue;
    throw failure("OPERATION_IN_PROGRESS", "Process {pid}, which the interrupted run started, is still running.", {
      values: { pid },
      hint: "Try again when it has ended.",
    });
  }
}
