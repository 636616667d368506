import { isDeepStrictEqual } from "node:util";
import { inOnePlace } from "../comparison.ts";
import { exampleToApply, firstApplication } from "../effects.ts";
import { otherInputs } from "../other-inputs.ts";
import { unlessSkipped } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, type Run } from "../run.ts";
import { shellLine } from "../shell.ts";
import type { Subject, Variation } from "../subject.ts";
import { each, fail, skip, some } from "../verdict.ts";
import { isStaging } from "../workspace.ts";

export const digestOf = (run: Run): string | undefined => run.envelope?.meta?.planDigest;

/** A file that the real run moved or deleted is surely one that a step rests on. */
async function withoutPlannedFile(subject: Subject): Promise<Variation[]> {
  const { run, before } = await firstApplication(subject);
  const gone = run.changes.find(
    ({ path, how }) => how === "removed" && path.startsWith("work/") && before.get(path)?.kind !== "folder",
  );
  return gone ? [{ setup: shellLine(["rm", gone.path.replace(/^work/, ".")]) }] : [];
}

export const digestRules: Rule[] = [
  {
    id: "plan-digest",
    level: "effects",
    summary: "A dry run gives a digest, and the same one for the same plan",
    fix: "Set meta.planDigest to a hash of the steps and the facts they rest on, and of nothing else.",
    async effect(subject) {
      const [example] = await subject.successes();
      const [one, two] = (await inOnePlace(example, [{}, {}], true)) as [Run, Run];
      if (!digestOf(one)) fail(one, "The dry run has no meta.planDigest.");
      if (!one.changes.every(isStaging)) skip("The dry run changes the state that its plan rests on.");
      if (digestOf(one) === digestOf(two)) return;
      if (one.changes.length > 0) skip("Its plan holds the files that a program wrote, which differ between runs.");
      fail(two, "Two dry runs on the same state gave different digests.");
    },
  },
  {
    id: "digest-follows-plan",
    level: "effects",
    summary: "Another plan has another digest",
    fix: "Hash the input and every step into meta.planDigest. An approval names a plan by it.",
    async effect(subject) {
      const example = await (subject.setting.effects ? exampleToApply(subject) : subject.lead());
      const variations = [...otherInputs(example).slice(0, 3), ...(await unlessSkipped(withoutPlannedFile(subject)))];
      await each(some(variations, "No other plan could be made."), async (variation) => {
        const [one, other] = (await inOnePlace(example, [{}, variation])) as [Run, Run];
        const isOther =
          gaveData(one) && gaveData(other) && !isDeepStrictEqual(one.envelope?.data, other.envelope?.data);
        if (!isOther || !digestOf(one)) skip("No other plan could be made.");
        if (digestOf(one) !== digestOf(other)) return;
        const [first, again] = (await inOnePlace(example, [{}, {}], true)) as [Run, Run];
        if (!isDeepStrictEqual(first.envelope?.data, again.envelope?.data)) {
          skip("Its plan differs between identical runs.");
        }
        fail(other, "Two different plans have the same digest, so approving one approves the other.");
      });
    },
  },
];
