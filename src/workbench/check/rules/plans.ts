import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import {
  apply,
  effectsOf,
  exampleToApply,
  firstApplication,
  KEYED,
  mustHaveApplied,
  withApplication,
} from "../effects.ts";
import { awkwardVariations, expectRefusal } from "../probes.ts";
import { carriedFrom } from "../reproduction.ts";
import type { Rule } from "../rule.ts";
import { gaveData, isObject, outcome, type Run } from "../run.ts";
import { type Subject, shared } from "../subject.ts";
import { each, fail, skip } from "../verdict.ts";
import { describeChanges, isStaging } from "../workspace.ts";
import { digestOf } from "./digests.ts";

export function expectNoEffect(run: Run, when: string): void {
  if (effectsOf(run).length > 0) fail(run, `${when}, it ${describeChanges(effectsOf(run))}.`);
}

/** A refusal of a wrong digest, and then the right one under the same key. */
const expectedPlans = shared((subject: Subject) =>
  withApplication(subject, async (example, workspace) => {
    const dry = await example.run({ workspace });
    const digest = digestOf(dry) ?? skip("Its dry run gives no digest.");
    const told = carriedFrom(dry, workspace, "planDigest");
    const expecting = (plan: string): Promise<Run> =>
      example.run({ workspace, real: true, watch: true, flags: [...KEYED, `--expect-plan=${plan}`], ...told });
    const wrong = await expecting(`${digest}`.slice(0, -1) + (`${digest}`.endsWith("0") ? "1" : "0"));
    return { wrong, right: await expecting(digest) };
  }),
);

export const planRules: Rule[] = [
  {
    id: "dry-run-changes-nothing",
    level: "effects",
    summary: "A dry run changes nothing on disk, the tool's own state included",
    fix: "Under --dry-run, create no folder, journal, cache or lock file, and open databases read-only.",
    async effect(subject, target) {
      // What a runtime leaves in the temporary folder on any start is not the command's doing.
      const litters = (await target.described()).changes.some(({ path }) => path.startsWith("tmp/"));
      await each(await subject.finished(), async (example) => {
        const run = await example.plain();
        const changes = run.changes.filter(
          (change) => !isStaging(change) && !(litters && change.path.startsWith("tmp/")),
        );
        if (changes.length > 0) fail(run, `The dry run ${describeChanges(changes)}.`);
        if (!gaveData(run)) skip(`The dry run ${outcome(run)}.`);
      });
    },
  },
  {
    id: "dry-run-marked",
    level: "effects",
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
    id: "dry-run-validates",
    level: "effects",
    summary: "A dry run fails where the real run is refused",
    fix: "Run the same validation and planning under --dry-run, and leave out only the steps themselves.",
    async effect(subject) {
      const example = await exampleToApply(subject);
      const wrong = awkwardVariations(example).filter(({ args }) => args);
      const others = (await subject.finished()).map(({ args }) => ({ args }));
      await each([...wrong, ...others], async (variation) => {
        const [dry, real] = await Promise.all([example.run(variation), apply(example, variation)]);
        if (real.exitCode !== EXIT.invalidArguments && real.exitCode !== EXIT.precondition) {
          skip("No real run was refused.");
        }
        if (outcome(dry) !== outcome(real)) {
          fail(dry, `The dry run ${outcome(dry)}, and the real run ${outcome(real)}.`);
        }
      });
    },
  },
  {
    id: "expect-plan",
    level: "effects",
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
    level: "effects",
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
    level: "effects",
    summary: "A destructive command is refused without --yes",
    fix: "Without --yes or --expect-plan, refuse with CONFIRMATION_REQUIRED unless a person can be asked.",
    async effect(subject) {
      if (subject.manifest.effect !== "destructive") skip("The command is not destructive.");
      const example = await exampleToApply(subject);
      const run = await example.run({ real: true, watch: true });
      if (run.code === "CONFIRMATION_REQUIRED") return expectNoEffect(run, "While asking for confirmation");
      // A command that can destroy need not ask about a plan that loses nothing, if its dry run says so.
      const isHarmless = (await example.plain()).envelope?.meta?.planSummary?.destructive === false;
      if (gaveData(run) && (isHarmless || effectsOf(run).length === 0) && !(await firstApplication(subject)).lost) {
        skip("Its plan destroyed nothing that could be seen.");
      }
      expectRefusal(run, "no --yes", EXIT.precondition, "CONFIRMATION_REQUIRED");
    },
  },
  {
    id: "unclear-boolean",
    level: "effects",
    summary: "An unclear --dry-run value is refused, never read as off",
    fix: "Refuse any value of --dry-run that is not plainly true or false.",
    async effect(subject) {
      const run = await apply(await exampleToApply(subject), { flags: ["--dry-run=maybe"] });
      expectRefusal(run, "--dry-run=maybe", EXIT.invalidArguments);
      expectNoEffect(run, "Given --dry-run=maybe");
    },
  },
];
