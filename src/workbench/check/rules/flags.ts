import { isDeepStrictEqual } from "node:util";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { LIMITS } from "../../../foundations/contract/limits.ts";
import { isList } from "../../../foundations/contract/list.ts";
import { nameOf } from "../arguments.ts";
import { expectSame } from "../comparison.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { type Fields, gaveData, isObject, itemsOf, outcome, pageOf, type Run } from "../run.ts";
import type { Example, Variation } from "../subject.ts";
import { contractSuccessesOf, exampleWithMost, manifestOf, type Target } from "../target.ts";
import { each, fail, first, skip } from "../verdict.ts";

export const viaInput = (stdin: string | null): Variation => ({ args: [], flags: ["--input", "-"], stdin });

export const inputOf = (example: Example): Fields =>
  example.reading.input ?? skip("No example can be put as an --input object.");

/** An example that can be put as `--input`, preferably one that has some input. */
export async function exampleWithInput(target: Target): Promise<Example> {
  const examples = (await contractSuccessesOf(target)).filter((example) => example.reading.input);
  const found = examples.find(({ args }) => args.length > 0) ?? examples[0];
  return found ?? skip("No example can be put as an --input object.");
}

export const flagRules: Rule[] = [
  {
    id: "schema-version",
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
        if (`${keysOf(picked)}` !== name)
          fail(picked, `With --fields ${name}, it kept ${keysOf(picked).join(", ") || "nothing"}.`);
        expectRefusal(unknown, "an unknown field", EXIT.invalidArguments);
      }),
  },
  {
    id: "paging",
    summary: "--limit and --cursor walk through the items that ndjson streams",
    fix: "Return at most --limit items (100 by default), with meta.nextCursor whenever more remain.",
    async command(subject) {
      if (!isList(subject.manifest)) skip("It is not a list command.");
      await first(await subject.successes(), async (example) => {
        if (example.args.some((word) => /^(?:limit|cursor)$/.test(nameOf(word) ?? "")))
          skip("Its examples set a page.");
        const [plain, stream] = await Promise.all([example.plain(), example.plain("ndjson")]);
        const [page = [], streamed] = [pageOf(plain), itemsOf(stream)];
        if (page.length > LIMITS.pageSize) fail(plain, `The default page has ${page.length} items.`);
        if (page.length > streamed.length)
          fail(stream, `It streamed ${streamed.length} items, and a page has ${page.length}.`);
        if (page.length < streamed.length && !plain.envelope?.meta?.nextCursor)
          fail(plain, "More items remain, and there is no cursor.");
        if (page.length < 2) skip("No example lists two items.");

        await subject.setting.lab.inWorkspace(async (workspace) => {
          const whole = pageOf(await example.run({ workspace }));
          if (!isDeepStrictEqual(whole, page)) skip("Its answer differs between identical runs.");
          let cursor: string[] = [];
          for (const index of [0, 1]) {
            const run = await example.run({ workspace, flags: ["--limit", "1", ...cursor] });
            const next = run.envelope?.meta?.nextCursor;
            if (!isDeepStrictEqual(pageOf(run), [page[index]]))
              fail(run, `With --limit 1, page ${index + 1} is not item ${index + 1}.`);
            if (!next && index + 1 < page.length) fail(run, "More items remain, and there is no cursor.");
            cursor = [`--cursor=${next}`];
          }
        });
      });
    },
  },
  {
    id: "input-json",
    summary: "--input gives the same answer as arguments",
    fix: "Read the whole input as one JSON object from --input FILE, or from stdin for `-`.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const json = JSON.stringify(inputOf(example));
      await expectSame(example, viaInput(json), `With ${json} on stdin`);
    },
  },
  {
    id: "input-malformed",
    summary: "Broken or very deep --input is refused with exit 2",
    fix: "Catch the JSON parser's errors, and check the nesting (at most 64 levels) before you recurse.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const deep = `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
      const cases = [
        ["cut-off JSON", '{"a":'],
        ["JSON nested 100,000 deep", deep],
      ] as const;
      await each(cases, async ([what, text]) =>
        expectRefusal(await example.run(viaInput(text)), `${what} on stdin`, EXIT.invalidArguments),
      );
    },
  },
  {
    id: "input-limit",
    summary: "--input beyond 16 MiB is refused",
    fix: "Stop reading at 16 MiB, and refuse with INPUT_TOO_LARGE.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const padded = JSON.stringify(inputOf(example)).padEnd(LIMITS.inputBytes + 2 ** 20);
      expectRefusal(await example.run(viaInput(padded)), "17 MiB on stdin", EXIT.invalidArguments, "INPUT_TOO_LARGE");
    },
  },
  {
    id: "output-limit",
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
