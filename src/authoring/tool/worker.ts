// A tool's end of a warm process: it runs one command line after another, until one leaves something behind.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { WORKER, type WorkerCall } from "../../foundations/contract/worker.ts";
import { LineSplitter, textLines } from "../../foundations/process/lines.ts";
import type { ServedTool } from "../declaration/model.ts";
import { currentCall } from "../guard/isolation.ts";
import type { Stdio } from "../run/host.ts";

/** Output is held up to this size, so that a small answer and its mark leave in one write. */
const HELD_BYTES = 64 * 1024;
/** Files and children that a handler has closed take a moment to go. */
const CLOSING_MS = 5;

const markOf = (...words: (string | number)[]): Buffer =>
  Buffer.from(`${String.fromCharCode(WORKER.mark)}${words.join(" ")}\n`);

/** The working folder and the environment. A handler that changes them would affect later calls. */
function surroundings(): string {
  try {
    return JSON.stringify([process.cwd(), process.env]);
  } catch {
    return "no working folder";
  }
}

/** A timer that holds no process open is not seen as left behind, so it must not move a later call. */
function refuseLateMoves(): void {
  const { chdir } = process;
  process.chdir = (folder): void => {
    if (currentCall()?.lifetime.finished) throw new Error("A call that has ended cannot change the working folder.");
    chdir(folder);
  };
}

/** Serves until stdin ends. `before` holds the flags that every call has. */
export async function serveCalls(run: ServedTool["run"], before: readonly string[], stdio: Stdio): Promise<void> {
  const { stdout, stderr, signal } = stdio;
  const usual = surroundings();
  const pending = (): number => process.getActiveResourcesInfo?.().length ?? 0;

  /** Tells whether the worker can take another call. */
  async function serve({ args, stdin }: WorkerCall): Promise<boolean> {
    const streams = args.includes("ndjson");
    const pendingBefore = pending();
    let held: Buffer[] = [];
    const write = (chunk: string | Uint8Array): void => {
      if (!streams && chunk.length < HELD_BYTES) return void held.push(Buffer.from(chunk));
      for (const part of [...held, chunk]) stdout.write(part);
      held = [];
    };
    const exitCode = await run({ args: [...before, ...args], stdin }, { stdout: { write }, stderr, signal });
    const isQuiet = (): boolean => pending() <= pendingBefore;
    if (!isQuiet() && !signal.aborted) await sleep(CLOSING_MS).then(() => nextTurn());
    const isClean = !signal.aborted && isQuiet() && surroundings() === usual;
    stdout.write(Buffer.concat([...held, isClean ? markOf(exitCode) : markOf(exitCode, WORKER.last)]));
    return isClean;
  }

  refuseLateMoves();
  // Node.js opens these on first use, often as a library loads. They would then look like work that a call left behind.
  void [process.stdout, process.stderr];
  const lines = new LineSplitter(Number.MAX_SAFE_INTEGER, "stop");
  const input = stdio.stdin();
  const waiting: string[] = [];
  let hasEnded = false;
  let wake = (): void => {};
  const end = (): void => {
    hasEnded = true;
    wake();
  };
  signal.addEventListener("abort", end);
  input.on("end", end).on("data", (chunk: Buffer) => {
    waiting.push(...lines.push(chunk).flatMap(textLines));
    wake();
  });
  stdout.write(markOf(WORKER.ready));
  for (;;) {
    const line = waiting.shift();
    if (line === undefined ? hasEnded : !(await serve(JSON.parse(line)))) return;
    if (waiting.length > 0 || hasEnded) continue;
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
}
