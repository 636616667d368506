// A tool's end of a warm process: it runs one command line after another, until one leaves something behind.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { WORKER, type WorkerCall, type WorkerOrder } from "../../foundations/contract/worker.ts";
import { LineSplitter, textLines } from "../../foundations/process/lines.ts";
import type { ServedTool } from "../declaration/model.ts";
import { currentCall } from "../guard/isolation.ts";
import type { Stdio } from "../run/host.ts";

/** Output is held up to this size, so that a small answer and its mark leave in one write. */
const HELD_BYTES = 64 * 1024;
/** Files and children that a handler has closed take a moment to go. */
const CLOSING_MS = 5;

const markOf = (words: string): Buffer => Buffer.from(`${String.fromCharCode(WORKER.mark)}${words}\n`);

/** The working folder, the umask, the user and the environment. A handler that changes them would affect later calls. */
function surroundings(): unknown[] {
  const { env } = process;
  try {
    // Node.js looks each variable up once more for `Object.keys`, to see whether it is enumerable.
    const names = Object.getOwnPropertyNames(env);
    return [
      process.cwd(),
      process.umask(),
      process.geteuid?.(),
      process.getegid?.(),
      ...names,
      ...names.map((name) => env[name]),
    ];
  } catch {
    return ["no working folder"];
  }
}

const areSame = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((part, index) => part === b[index]);

/** A timer that holds no process open is not seen as left behind, so it must not change what a later call finds. */
function refuseLateChanges(): void {
  const { chdir, umask } = process;
  const refuseIfEnded = (what: string): void => {
    if (currentCall()?.lifetime.finished) throw new Error(`A call that has ended cannot change ${what}.`);
  };
  process.chdir = (folder): void => {
    refuseIfEnded("the working folder");
    chdir(folder);
  };
  process.umask = (mask?: string | number): number => {
    if (mask === undefined) return umask();
    refuseIfEnded("the umask");
    return umask(mask);
  };
}

/** Serves until stdin ends. `before` holds the flags that every call has. */
export async function serveCalls(run: ServedTool["run"], before: readonly string[], stdio: Stdio): Promise<void> {
  const { stdout, stderr, signal } = stdio;
  const usual = surroundings();
  const pending = (): number => process.getActiveResourcesInfo?.().length ?? 0;

  /** Runs one call, and gives the rest of its output and whether the worker is fit for another. */
  async function serve({ args, stdin }: WorkerCall): Promise<{ held: Buffer[]; exitCode: number; isClean: boolean }> {
    const streams = args.includes("ndjson");
    const pendingBefore = pending();
    const held: Buffer[] = [];
    const write = (chunk: string | Uint8Array): void => {
      if (!streams && chunk.length < HELD_BYTES) return void held.push(Buffer.from(chunk));
      for (const part of [...held.splice(0), chunk]) stdout.write(part);
    };
    const exitCode = await run({ args: [...before, ...args], stdin }, { stdout: { write }, stderr, signal });
    let isQuiet = pending() <= pendingBefore;
    if (!isQuiet && !signal.aborted) {
      await sleep(CLOSING_MS).then(() => nextTurn());
      isQuiet = pending() <= pendingBefore;
    }
    return { held, exitCode, isClean: isQuiet && !signal.aborted && areSame(surroundings(), usual) };
  }

  refuseLateChanges();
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
  while (waiting.length > 0 || !hasEnded) {
    const line = waiting.shift();
    if (line === undefined) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      continue;
    }
    const order: WorkerOrder = JSON.parse(line);
    for (let call: WorkerCall | undefined = order; call; ) {
      const { held, exitCode, isClean } = await serve(call);
      call = isClean && Date.now() < (order.until ?? 0) ? order.offered?.shift() : undefined;
      const word = call ? ` ${WORKER.next}` : isClean ? "" : ` ${WORKER.last}`;
      stdout.write(Buffer.concat([...held, markOf(`${exitCode}${word}`)]));
      if (!isClean) return;
    }
  }
}
