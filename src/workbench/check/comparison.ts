import { setTimeout as sleep } from "node:timers/promises";
import { type Fields, outcome, parsed, type Run } from "./run.ts";
import type { Example, Variation } from "./subject.ts";
import { fail, quote, skip } from "./verdict.ts";

const isProgress = (line: string): boolean =>
  line.includes('"progress"') && (parsed(line) as Fields)?.type === "progress";

/** Progress is free to vary, and plan digests and cursors may rest on where a copy of the fixture is. */
const comparable = (run: Run): string =>
  (run.mode === "ndjson" ? run.lines.filter((line) => !isProgress(line)).join("\n") : run.stdout).replace(
    /"(planDigest|nextCursor)":\s*"[^"]*"/g,
    '"$1":""',
  );

export const alike = (a: Run, b: Run): boolean => outcome(a) === outcome(b) && comparable(a) === comparable(b);

export function difference(a: Run, b: Run): string {
  if (outcome(a) !== outcome(b)) return `it ${outcome(b)}, where it had ${outcome(a)}`;
  const [before, after] = [comparable(a), comparable(b)];
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  const around = (text: string): string => quote(text.slice(Math.max(0, at - 30), at + 30));
  return `${around(before)} became ${around(after)}`;
}

/** Lets the clock's seconds change, or a timestamp could pass for a constant. */
export const secondAfter = (run: Run): Promise<void> => sleep(Math.max(0, run.times.end + 1000 - performance.now()));

/** Runs in turn at one path and from one state, which rules out the copies themselves as the cause of a difference. */
export function inOnePlace(example: Example, variations: Variation[], pause = false): Promise<Run[]> {
  return example.subject.setting.lab.inWorkspace(async (workspace) => {
    const runs: Run[] = [];
    for (const variation of variations) {
      if (pause && runs.length === 1) await secondAfter(runs[0] as Run);
      const run = await example.run({ ...variation, workspace, watch: true });
      if (run.changes.length > 0) workspace.reset();
      runs.push(run);
    }
    return runs;
  });
}

/** Fails if a variation changes the answer. `cause` begins the message. */
export async function expectSame(example: Example, variation: Variation, cause: string, made?: Run): Promise<void> {
  const [plain, varied] = await Promise.all([example.plain(), made ?? example.run(variation)]);
  if (alike(plain, varied)) return;
  const [before, between, after] = (await inOnePlace(example, [{}, variation, {}])) as [Run, Run, Run];
  if (alike(before, between)) return;
  const steady = alike(before, after) || (outcome(before) === outcome(after) && outcome(before) !== outcome(between));
  if (!steady) skip("Its answer differs between identical runs, so nothing can be compared.");
  fail(between, `${cause}, ${difference(before, between)}.`);
}
