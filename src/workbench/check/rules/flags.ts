import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { isList } from "../../../foundations/contract/list.ts";
import { expectSame } from "../comparison.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, isObject, outcome, pageOf, type Run } from "../run.ts";
import { contractSuccessesOf, exampleWithMost, manifestOf } from "../target.ts";
import { fail, first, skip } from "../verdict.ts";

export const flagRules: Rule[] = [
  {
    id: "schema-version",
    level: "full",
    summary: "--schema-version is answered in that version, or refused",
    fix: "Accept the current version, and refuse one that you cannot serve with UNSUPPORTED_SCHEMA_VERSION.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      const { schemaVersion } = example.subject.manifest;
      const future = await example.run({ flags: ["--schema-version", "9999"] });
      expectRefusal(future, "version 9999", EXIT.precondition, "UNSUPPORTED_SCHEMA_VERSION");
      await expectSame(example, { flags: ["--schema-version", `${schemaVersion}`] }, "Asked for its own version");
    },
  },
  {
    id: "fields",
    level: "full",
    summary: "--fields keeps only the named fields, and refuses an unknown one",
    fix: "Filter the data, or each item of a list, by --fields. Refuse an unknown name with exit 2.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        const command = example.subject.manifest;
        const keysOf = (run: Run): string[] => {
          const record = isList(command) ? pageOf(run)?.[0] : run.envelope?.data;
          return isObject(record) ? Object.keys(record).filter((key) => key !== "dryRun") : [];
        };
        const [name, other] = keysOf(await example.plain());
        if (!name || !other) skip("No result has two fields.");
        const [picked, unknown] = await Promise.all([
          example.run({ flags: ["--fields", name] }),
          example.run({ flags: ["--fields", "sobreUnknownField"] }),
        ]);
        if (!gaveData(picked)) fail(picked, `With --fields ${name}, it ${outcome(picked)}.`);
        if (`${keysOf(picked)}` !== name) {
          fail(picked, `With --fields ${name}, it kept ${keysOf(picked).join(", ") || "nothing"}.`);
        }
        expectRefusal(unknown, "an unknown field", EXIT.invalidArguments);
      }),
  },
  {
    id: "output-limit",
    level: "full",
    summary: "--max-output caps the document",
    fix: "When the document would pass --max-output, answer with OUTPUT_TOO_LARGE or say in `meta` what was cut.",
    async tool(target) {
      manifestOf(target);
      const example = await exampleWithMost(target, async (one) => (await one.plain()).bytes.length);
      const size = (await example.plain()).bytes.length;
      const cap = Math.floor(size * 0.75);
      const run = await example.run({ flags: ["--max-output", `${cap}`] });
      if (run.code === "OUTPUT_TOO_LARGE") return;
      if (run.exitCode === EXIT.invalidArguments) {
        const generous = await example.run({ flags: ["--max-output", "64MiB"] });
        if (gaveData(generous)) skip("It does not accept so small a cap.");
        fail(generous, `With --max-output 64MiB, it ${outcome(generous)}.`);
      }
      const { truncated, nextCursor } = run.envelope?.meta ?? {};
      // What remains after cutting may not fit a cap as small as ours.
      if (truncated || (nextCursor && run.bytes.length <= cap + 1)) return;
      fail(run, `With a cap of ${cap} bytes, it ${outcome(run)} and wrote ${run.bytes.length}, with no word of a cut.`);
    },
  },
];
