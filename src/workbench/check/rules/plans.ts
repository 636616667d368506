import { basename, dirname } from "node:path";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { inOnePlace } from "../comparison.ts";
import {
  apply,
  effectsOf,
  exampleToApply,
  firstApplication,
  KEYED,
  mustHaveApplied,
  withApplication,
} from "../effects.ts";
import { leavesOf } from "../fields.ts";
import { awkwardVariations, expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, isObject, outcome, type Run } from "../run.ts";
import { type Subject, shared } from "../subject.ts";
import { each, fail, skip } from "../verdict.ts";
import { describeChanges } from "../workspace.ts";

const digestOf = (run: Run): string | undefined => run.envelope?.meta?.planDigest;

export function expectNoEffect(run: Run, when: string): void {
  if (effectsOf(run).length > 0) fail(run, `${when}, it ${describeChanges(effectsOf(run))}.`);
}

/** A real result may add what a plan cannot know, such as ids, states and exact sizes. Names and counts must stay. */
function departure(planned: unknown, done: unknown, path = "data"): string | undefined {
  const differs = (a: unknown, b: unknown): string =>
    `${path} was ${JSON.stringify(a)} in the plan and ${JSON.stringify(b)} in the result`;
  if (Array.isArray(planned) && Array.isArray(done) && planned.length > 0 && planned.length !== done.length) {
    return `${path} had ${planned.length} entries in the plan and ${done.length} in the result`;
  }
  if (typeof planned === "object" && typeof done === "object" && planned && done) {
    return Object.entries(planned)
      .map(([key, value]) => departure(value, (done as Record<string, unknown>)[key], `${path}.${key}`))
      .find(Boolean);
  }
  if (planned === done || typeof planned !== typeof done || !planned) return undefined;
  const isName = typeof planned === "string" && /^\S*(?:\/|\.[a-z]\w*$)/i.test(planned);
  const isCount = Number.isInteger(planned) && !/bytes|size|duration|time|ms$|id$/i.test(path);
  return isName || isCount ? differs(planned, done) : undefined;
}

/** A refusal of a wrong digest, and then the right one under the same key. */
const expectedPlans = shared((subject: Subject) =>
  withApplication(subject, async (example, workspace) => {
    const digest = digestOf(await example.run({ workspace })) ?? skip("Its dry run gives no digest.");
    const expecting = (plan: string): Promise<Run> =>
      example.run({ workspace, real: true, watch: true, flags: [...KEYED, `--expect-plan=${plan}`] });
    const wrong = await expecting(digest.slice(0, -1) + (digest.endsWith("0") ? "1" : "0"));
    return { wrong, right: await expecting(digest) };
  }),
);

export const planRules: Rule[] = [
  {
    id: "dry-run-changes-nothing",
    summary: "A dry run changes nothing on disk, the tool's own state included",
    fix: "Under --dry-run, create no folder, journal, cache or lock file, and open databases read-only.",
    async effect(subject, target) {
      // What a runtime leaves in the temporary folder on any start is not the command's doing.
      const litters = (await target.described()).changes.some(({ path }) => path.startsWith("tmp/"));
      await each(await subject.finished(), async (example) => {
        const run = await example.plain();
        const changes = run.changes.filter(({ path }) => !(litters && path.startsWith("tmp/")));
        if (changes.length > 0) fail(run, `The dry run ${describeChanges(changes)}.`);
        if (!gaveData(run)) skip(`The dry run ${outcome(run)}.`);
      });
    },
  },
  {
    id: "dry-run-marked",
    summary: "A dry run says that it is one",
    fix: "Set data.dryRun to true in the result of a dry run.",
    async effect(subject) {
      await each(await subject.successes(), async (example) => {
        const run = await example.plain();
        const { data } = run.envelope ?? skip("It wrote no envelope.");
        if (!isObject(data) || data.dryRun !== true) fail(run, "data.dryRun is not true.");
      });
    },
  },
  {
    id: "plan-digest",
    summary: "A dry run gives a digest, and the same one for the same plan",
    fix: "Set meta.planDigest to a hash of the steps and the facts they rest on, and of nothing else.",
    async effect(subject) {
      const [example] = await subject.successes();
      const [one, two] = (await inOnePlace(example, [{}, {}], true)) as [Run, Run];
      if (!digestOf(one)) fail(one, "The dry run has no meta.planDigest.");
      if (one.changes.length > 0) skip("The dry run changes the state that its plan rests on.");
      if (digestOf(one) !== digestOf(two)) fail(two, "Two dry runs on the same state gave different digests.");
    },
  },
  {
    id: "dry-run-validates",
    summary: "A dry run fails where the real run is refused",
    fix: "Run the same validation and planning under --dry-run, and leave out only the steps themselves.",
    async effect(subject) {
      const example = await exampleToApply(subject);
      const wrong = awkwardVariations(example).filter(({ args }) => args);
      const others = (await subject.finished()).map(({ args }) => ({ args }));
      await each([...wrong, ...others], async (variation) => {
        const [dry, real] = await Promise.all([example.run(variation), apply(example, variation)]);
        if (real.exitCode !== EXIT.invalidArguments && real.exitCode !== EXIT.precondition)
          skip("No real run was refused.");
        if (outcome(dry) !== outcome(real))
          fail(dry, `The dry run ${outcome(dry)}, and the real run ${outcome(real)}.`);
      });
    },
  },
  {
    id: "effect-matches-plan",
    summary: "The real run does what the dry run showed",
    fix: "Build the plan once, and give the code that applies it nothing but the plan's steps.",
    async effect(subject) {
      const { run } = await firstApplication(subject);
      const plan = await (await exampleToApply(subject)).plain();
      if (mustHaveApplied(run).exitCode !== plan.exitCode || !run.envelope) skip(`The real run ${outcome(run)}.`);
      const [planned, done] = [plan.envelope?.data, run.envelope.data];
      if (isObject(done) && done.dryRun === true) fail(run, "The real run says dryRun: true.");
      const departed = departure(planned, done);
      if (departed) fail(run, `${departed}.`);

      const names = new Set([...leavesOf(planned)].map(([, value]) => basename(`${value}`)));
      const named = (path: string): boolean => path !== "work" && (names.has(basename(path)) || named(dirname(path)));
      const changes = run.changes.filter(({ path }) => path.startsWith("work/"));
      const before = subject.setting.lab.settings.fixture?.entries.filter(({ stats }) => stats.isFile()) ?? [];
      const lost = changes.filter(
        ({ path, how }) => how === "removed" && !named(path) && before.some((file) => `work/${file.path}` === path),
      );
      // A plan that names no file at all is a summary, and cannot be held to the files.
      if (lost.length > 0 && changes.some(({ path }) => names.has(basename(path)))) {
        fail(run, `It ${describeChanges(lost)}, which the plan does not mention.`);
      }
    },
  },
  {
    id: "expect-plan",
    summary: "--expect-plan applies the expected plan and no other",
    fix: "Plan again, compare the digests before the first step, and refuse with PLAN_CHANGED if they differ.",
    async effect(subject) {
      const { wrong, right } = await expectedPlans(subject);
      expectRefusal(wrong, "another plan's digest", EXIT.precondition, "PLAN_CHANGED");
      expectNoEffect(wrong, "While refusing the plan");
      if (right.code === "PLAN_CHANGED" || right.code === "CONFIRMATION_REQUIRED") {
        fail(right, `Given its own dry run's digest, it ${outcome(right)}.`);
      }
    },
  },
  {
    id: "refusal-keeps-key",
    summary: "A refusal does not use up the operation id",
    fix: "Record a key only when its first step is about to be applied.",
    async effect(subject) {
      const { wrong, right } = await expectedPlans(subject);
      if (wrong.exitCode !== EXIT.precondition) skip("It refused nothing.");
      if (right.envelope?.meta?.replayed || right.code?.startsWith("OPERATION_")) {
        fail(right, `After a refusal under the same key, it ${outcome(right)} and applied nothing.`);
      }
      mustHaveApplied(right);
    },
  },
  {
    id: "confirmation",
    summary: "A destructive command is refused without --yes",
    fix: "Without --yes or --expect-plan, refuse with CONFIRMATION_REQUIRED unless a person can be asked.",
    async effect(subject) {
      if (subject.manifest.effect !== "destructive") skip("The command is not destructive.");
      const run = await (await exampleToApply(subject)).run({ real: true, watch: true });
      if (run.code === "CONFIRMATION_REQUIRED") return expectNoEffect(run, "While asking for confirmation");
      // A command that can destroy need not ask about a plan that loses nothing.
      if (gaveData(run) && !(await firstApplication(subject)).lost)
        skip("Its plan destroyed nothing that could be seen.");
      expectRefusal(run, "no --yes", EXIT.precondition, "CONFIRMATION_REQUIRED");
    },
  },
  {
    id: "unclear-boolean",
    summary: "An unclear --dry-run value is refused, never read as off",
    fix: "Refuse any value of --dry-run that is not plainly true or false.",
    async effect(subject) {
      const run = await apply(await exampleToApply(subject), { flags: ["--dry-run=maybe"] });
      expectRefusal(run, "--dry-run=maybe", EXIT.invalidArguments);
      expectNoEffect(run, "Given --dry-run=maybe");
    },
  },
];
