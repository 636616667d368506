import { setTimeout as sleep } from "node:timers/promises";
import { leavesOf } from "./fields.ts";
import { documentsIn, type Fields, outcome, parsed, type Run } from "./run.ts";
import type { Example, Variation } from "./subject.ts";
import { fail, quote, skip } from "./verdict.ts";
import { isStaging } from "./workspace.ts";

/** What can be compared between runs, by name. A fact that varies by itself is set aside, and the others still count. */
export type Facts = Map<string, string>;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const INSTANT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)? ?(?:Z|[+-]\d\d:?\d\d)$/;
/** These values may depend on the path of the fixture's copy. */
const OPAQUE = /"(planDigest|nextCursor)":\s*"[^"]*"/g;

const isProgress = (line: string): boolean =>
  line.includes('"progress"') && (parsed(line) as Fields)?.type === "progress";

/** Progress is free to vary. */
function comparable(run: Run): string {
  const text = run.mode === "ndjson" ? run.lines.filter((line) => !isProgress(line)).join("\n") : run.stdout;
  return text.replace(OPAQUE, '"$1":""');
}

export const alike = (a: Run, b: Run): boolean => outcome(a) === outcome(b) && comparable(a) === comparable(b);

/** The values at each path. All the elements of an array share one path. */
function valuesByPath(value: unknown): Map<string, unknown[]> {
  const values = new Map<string, unknown[]>();
  for (const [place, leaf] of leavesOf(value)) {
    const path = place.replace(/(?:^|\.)\d+(?=\.|$)/g, "[]").replace(/^\[\]\.?/, "");
    const known = values.get(path) ?? [];
    known.push(leaf);
    values.set(path, known);
  }
  return values;
}

export const factsIn = (value: unknown): Facts =>
  new Map([...valuesByPath([value])].map(([path, values]) => [path, JSON.stringify(values).slice(1, -1)]));

/** A tool that keeps the contract must write exactly the same bytes. */
function exactFacts(run: Run): Facts {
  const text = comparable(run);
  const layout = text.replace(STRING_OR_NUMBER, "_");
  return new Map([["its output", text], ...factsIn(parsed(text) ?? documentsIn(text)), ["its layout", layout]]);
}

/** A foreign tool's caller parses the output, so spacing, order and the zone that a time is given in do not matter. */
function parsedFacts(run: Run): Facts {
  const documents = documentsIn(run.stdout);
  if (!documents) return new Map([["its output", run.stdout]]);
  const meaning = (leaf: unknown): string =>
    JSON.stringify(typeof leaf === "string" && INSTANT.test(leaf) ? Date.parse(leaf) : leaf);
  return new Map([...valuesByPath(documents)].map(([path, values]) => [path, `${values.map(meaning).sort()}`]));
}

function change(before = "", after = ""): string {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  const around = (text: string): string => quote(text.slice(Math.max(0, at - 30), at + 30));
  return `${around(before)} became ${around(after)}`;
}

export function difference(a: Run, b: Run): string {
  if (outcome(a) !== outcome(b)) return `it ${outcome(b)}, where it had ${outcome(a)}`;
  return change(comparable(a), comparable(b));
}

/** The first fact on which each group agrees within itself, and the two groups disagree. */
export function steadyDifference(usual: Facts[], varied: Facts[]): string | undefined {
  const agree = (group: Facts[], name: string): boolean => new Set(group.map((facts) => facts.get(name))).size === 1;
  const names = new Set([...usual, ...varied].flatMap((facts) => [...facts.keys()]));
  const name = [...names].find((one) => agree(usual, one) && agree(varied, one) && !agree([...usual, ...varied], one));
  if (name === undefined) return undefined;
  return `in ${name || "its answer"}, ${change(usual[0]?.get(name), varied[0]?.get(name))}`;
}

/** Lets the clock's seconds change, or a timestamp could pass for a constant. */
export const secondAfter = (run: Run): Promise<void> => sleep(Math.max(0, run.times.end + 1000 - performance.now()));

/** Makes the runs one after another in one workspace, so that a difference cannot come from the copies themselves. */
export function inOnePlace(example: Example, variations: Variation[], pause = false): Promise<Run[]> {
  return example.subject.setting.lab.inWorkspace(async (workspace) => {
    const runs: Run[] = [];
    for (const variation of variations) {
      if (pause && runs.length === 1) {
        await secondAfter(runs[0] as Run);
        workspace.history.push("sleep 1");
      }
      const run = await example.run({ ...variation, workspace, watch: true });
      if (!run.changes.every(isStaging)) workspace.reset();
      runs.push(run);
    }
    return runs;
  });
}

interface Comparison {
  /** The varied run, if it has been made already. */
  made?: Run;
  factsOf?(run: Run): Facts;
}

/** Fails if a variation changes the answer. `cause` begins the message. */
export async function expectSame(
  example: Example,
  variation: Variation,
  cause: string,
  { made, factsOf = example.subject.setting.foreign ? parsedFacts : exactFacts }: Comparison = {},
): Promise<void> {
  const [plain, once] = await Promise.all([example.plain(), made ?? example.run(variation)]);
  if (alike(plain, once)) return;
  if (outcome(plain) === outcome(once) && !steadyDifference([factsOf(plain)], [factsOf(once)])) return;

  // A field such as a duration can agree twice by chance, so each side is seen three times or more.
  const runs = await inOnePlace(example, [{}, variation, {}, variation, {}, variation, {}]);
  const [before, between] = runs as [Run, Run];
  const [usual, varied] = [0, 1].map((side) => runs.filter((_, index) => index % 2 === side)) as [Run[], Run[]];
  if ([usual, varied].some((side) => new Set(side.map(outcome)).size > 1)) {
    skip("It ends differently in identical runs, so nothing can be compared.");
  }
  if (outcome(before) !== outcome(between)) fail(between, `${cause}, ${difference(before, between)}.`);
  const found = steadyDifference(usual.map(factsOf), varied.map(factsOf));
  if (found) fail(between, `${cause}, ${found}.`);
}
