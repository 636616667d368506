import { alike, difference, expectSame, inOnePlace, secondAfter } from "../comparison.ts";
import { streams, unlessSkipped } from "../probes.ts";
import type { Rule } from "../rule.ts";
import type { Run } from "../run.ts";
import type { Example } from "../subject.ts";
import { FAR_AND_NARROW, ignoresSurroundings, ignoresTerminal, inLocale, SPANISH, TERMINAL } from "../surroundings.ts";
import { stopIfWaiting } from "../timing.ts";
import { each, fail, skip } from "../verdict.ts";

export const determinismRules: Rule[] = [
  {
    id: "same-bytes",
    level: "core",
    summary: "The same input on the same state gives the same bytes",
    fix: "Leave out timestamps, durations and random ids, and sort whatever comes from a set, a map or a folder.",
    async command(subject) {
      const cases: [Example, Run["mode"]][] = (await subject.finished()).map((example) => [example, "json"]);
      if ((await unlessSkipped(streams(subject))).length > 0) cases.push([await subject.lead(), "ndjson"]);
      await each(cases, async ([example, mode]) => {
        const plain = await example.plain(mode);
        if (plain.stopped || plain.stdout === "") skip("It wrote nothing.");
        await secondAfter(plain);
        if (alike(plain, await example.run({ mode }))) return;
        const [one, ...others] = (await inOnePlace(example, [{ mode }, { mode }, { mode }], true)) as [Run, ...Run[]];
        const other = others.find((run) => !alike(one, run));
        if (other) fail(other, `On a second run, ${difference(one, other)}.`);
      });
    },
  },
  {
    id: "same-in-any-locale",
    level: "core",
    anyTool: true,
    summary: "The locale changes nothing in machine output",
    fix: "Format and sort without the locale, and translate machine output only when a flag asks.",
    async command(subject, { subjects }) {
      const example = await subject.lead();
      const expectSameIn = (locale: string): Promise<void> =>
        expectSame(example, { env: inLocale(locale) }, `In the locale ${locale}`);
      if (!(await ignoresSurroundings(subject))) await expectSameIn(SPANISH);
      // Turkish changes letter case too.
      if (subject === subjects[0]) await expectSameIn("tr_TR.UTF-8");
    },
  },
  {
    id: "same-in-any-zone",
    level: "core",
    anyTool: true,
    summary: "The time zone and the terminal's width change nothing in machine output",
    fix: "Write times in UTC or with their own offset, and never wrap or cut strings in machine mode.",
    async command(subject) {
      if (await ignoresSurroundings(subject)) return;
      await expectSame(await subject.lead(), { env: FAR_AND_NARROW }, "In another time zone and at 20 columns");
    },
  },
  {
    id: "same-on-a-terminal",
    level: "core",
    summary: "Machine output is the same on a terminal as in a pipe",
    fix: "Do not indent, colour or page json because stdout is a terminal.",
    async command(subject) {
      if (await ignoresTerminal(subject)) return;
      const example = await subject.lead();
      const variation = {
        wiring: "terminalStdout",
        stdin: null,
        env: TERMINAL,
        during: stopIfWaiting(example),
      } as const;
      const run = await example.run(variation);
      if (run.stopped) skip("It did not end on a terminal.");
      await expectSame(example, variation, "On a terminal", { made: run });
    },
  },
];
