import { basename, dirname, join } from "node:path";
import { apply, exampleToApply, firstApplication, mustHaveApplied } from "../effects.ts";
import { isUnder, leavesOf } from "../fields.ts";
import { isOperationsCommand } from "../operations.ts";
import type { Rule } from "../rule.ts";
import { type Fields, isObject, outcome } from "../run.ts";
import type { Example } from "../subject.ts";
import type { Snapshot } from "../tree.ts";
import { fail, skip } from "../verdict.ts";
import { describeChanges } from "../workspace.ts";

/** A real result may add what a plan cannot know, such as ids, states and exact sizes. Names and counts must stay. */
function departure(planned: unknown, done: unknown, unknown: string[], path = "data"): string | undefined {
  if (isUnder(path, unknown)) return undefined;
  const differs = (a: unknown, b: unknown): string =>
    `${path} was ${JSON.stringify(a)} in the plan and ${JSON.stringify(b)} in the result`;
  if (Array.isArray(planned) && Array.isArray(done) && planned.length > 0 && planned.length !== done.length) {
    return `${path} had ${planned.length} entries in the plan and ${done.length} in the result`;
  }
  if (typeof planned === "object" && typeof done === "object" && planned && done) {
    return Object.entries(planned)
      .map(([key, value]) => departure(value, (done as Record<string, unknown>)[key], unknown, `${path}.${key}`))
      .find(Boolean);
  }
  if (planned === done || typeof planned !== typeof done || !planned) return undefined;
  const isCount = Number.isInteger(planned) && !/bytes|size|duration|time|ms$|id$/i.test(path);
  return isName(planned) || isCount ? differs(planned, done) : undefined;
}

const isName = (value: unknown): value is string => typeof value === "string" && /^\S*(?:\/|\.[a-z]\w*$)/i.test(value);

/** A new file that a list in the result names and that does not exist, while others in that list do. */
function neverMade(done: unknown, before: Snapshot, after: Snapshot): string | undefined {
  const has = (tree: Snapshot, name: string): boolean => tree.has(join("work", name));
  for (const list of Object.values(isObject(done) ? done : {}).filter(Array.isArray)) {
    const records = list.filter(isObject);
    const kindOf = (record: Fields): string => JSON.stringify(Object.values(record).filter((value) => !isName(value)));
    if (new Set(records.map(kindOf)).size !== 1) continue;
    for (const key of Object.keys(records[0] ?? {})) {
      const fresh = records
        .map((record) => record[key])
        .filter((name) => isName(name) && !has(before, name)) as string[];
      const missing = fresh.find((name) => !has(after, name) && !name.includes("\ufffd"));
      if (missing && fresh.length === records.length && fresh.some((name) => has(after, name))) return missing;
    }
  }
  return undefined;
}

/** Without a summary, a plan has steps if a real run counts some, or if every list in its data has entries. */
async function hasSteps(example: Example): Promise<boolean> {
  const { data, meta } = (await example.plain()).envelope ?? {};
  if (meta?.planSummary) return meta.planSummary.steps > 0;
  const lists = Object.values(isObject(data) ? data : {}).filter(Array.isArray);
  if (lists.length > 0 && lists.every((list) => list.length > 0)) return true;
  return Number((await apply(example, { mode: "ndjson" })).events.at(-1)?.completed) > 0;
}

export const appliedRules: Rule[] = [
  {
    id: "effect-applied",
    level: "effects",
    summary: "A real run that reports success has changed something",
    fix: "Apply each step of the plan before reporting it as done.",
    async effect(subject) {
      const { run } = await firstApplication(subject);
      const isOutsideState = (path: string): boolean => /^(?:work|home)\/(?!\.local(?:$|\/state\b))/.test(path);
      if (mustHaveApplied(run).changes.some(({ path }) => isOutsideState(path))) return;
      if (!subject.setting.lab.isSealed) {
        skip("Its effects may be out of sight, on a server or elsewhere on this machine.");
      }
      const example = await exampleToApply(subject);
      if (isOperationsCommand(subject) || !(await hasSteps(example))) skip("Its plan has no step that changes a file.");
      if (example.args.some((word) => /(?:^|=)\//.test(word))) skip("Its example names a path outside the fixture.");
      fail(run, "Its plan has steps and the real run reported success, but it changed nothing.");
    },
  },
  {
    id: "effect-matches-plan",
    level: "effects",
    summary: "The real run does what the dry run showed",
    fix: "Build the plan once, and give the code that applies it nothing but the plan's steps.",
    async effect(subject) {
      const { run, before, after } = await firstApplication(subject);
      const plan = await (await exampleToApply(subject)).plain();
      if (mustHaveApplied(run).exitCode !== plan.exitCode || !run.envelope) skip(`The real run ${outcome(run)}.`);
      const planned = plan.envelope?.data;
      const done = run.envelope.data;
      if (isObject(done) && done.dryRun === true) fail(run, "The real run says dryRun: true.");
      const assigned = [subject.manifest.assigned ?? []].flat().map((field) => `data.${field}`);
      const departed = departure(planned, done, [...assigned, ...[plan.envelope?.meta?.unknown ?? []].flat()]);
      if (departed) {
        fail({ ...run, line: run.line.replace(run.command, () => `${plan.command}; ${run.command}`) }, `${departed}.`);
      }
      const absent = run.exitCode === 0 && neverMade(done, before, after);
      if (absent) fail(run, `Its result names ${absent}, which it never made.`);

      const names = new Set([...leavesOf(planned)].map(([, value]) => basename(`${value}`)));
      const named = (path: string): boolean => path !== "work" && (names.has(basename(path)) || named(dirname(path)));
      const changes = run.changes.filter(({ path }) => path.startsWith("work/"));
      const lost = changes.filter(
        ({ path, how }) => how === "removed" && !named(path) && before.get(path)?.kind !== "folder",
      );
      // A plan that names no file at all is a summary, and cannot be held to the files.
      if (lost.length > 0 && changes.some(({ path }) => names.has(basename(path)))) {
        fail(run, `It ${describeChanges(lost)}, which the plan does not mention.`);
      }
    },
  },
];
