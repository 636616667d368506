// Times are judged against runs made at the same moment, so that a busy machine is not blamed on the tool.
import type { Live } from "./launch.ts";
import { UNKNOWN_FLAG } from "./probes.ts";
import type { Run } from "./run.ts";
import type { Example, Variation } from "./subject.ts";

/** How long a run surely spent working. Three times the tool's start-up, as measured now, is taken off its time. */
export async function workingMs(example: Example, run: Run): Promise<number> {
  if (run.ms < 1000) return 0;
  const refusal = await example.run({ flags: [UNKNOWN_FLAG] });
  return run.ms - refusal.ms * 3;
}

/**
 * Stops a run that is waiting for something, but only after the same command line, started well after it, has run
 * from start to end.
 */
export function stopIfWaiting(example: Example, control: Variation = {}): (live: Live) => Promise<void> {
  return async (live) => {
    if (await live.endsWithin(1000 + (await example.plain()).ms * 1.5)) return;
    const { ms } = await example.run({ ...control, urgent: true });
    if (!(await live.endsWithin(500 + ms * 2))) live.stop();
  };
}
