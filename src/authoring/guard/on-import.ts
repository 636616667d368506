import { glance } from "../input/glance.ts";
import { holdEarlyOutput, isHolding } from "./early-output.ts";
import { answerEarlyThrow } from "./early-throw.ts";
import { inWorker } from "./node-internals.ts";
import { shared } from "./shared-state.ts";
import { isSupervised } from "./supervision.ts";

/** What the command line asks stdout to hold, if that is not text. */
export function machineOutput(): "envelope" | "protocol" | undefined {
  const argv = process.argv.slice(1);
  const { options, has } = glance(argv);
  if (has("mcp")) return "protocol";
  // The program may have formats of its own, such as `--format csv`, which are no business of Sobre's.
  const namesJson = has("json") || argv.some((word) => /^(?:--format=)?(?:nd)?json$/.test(word));
  return (options.format !== "text" && namesJson) || has("describe") ? "envelope" : undefined;
}

/** All that importing Sobre does to a process, which is nothing unless its command line asks for a machine format. */
export function guardUntilMain(): void {
  const wanted = machineOutput();
  // A worker's output goes through its parent.
  if (!(wanted || isSupervised()) || shared.imported || shared.owner || inWorker()) return;
  shared.imported = true;
  holdEarlyOutput();
  if (wanted !== "envelope") return;
  process.on("uncaughtExceptionMonitor", (thrown) => {
    // A program that listens for uncaught exceptions handles them itself.
    if (!isHolding() || process.listenerCount("uncaughtException") > 0) return;
    answerEarlyThrow(thrown, glance(process.argv.slice(1)).options);
  });
}
