import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { LIMITS } from "../../../foundations/contract/limits.ts";
import { isFreeText } from "../arguments.ts";
import { expectSame } from "../comparison.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import type { Fields } from "../run.ts";
import { repeated, shellWord } from "../shell.ts";
import type { Example, Variation } from "../subject.ts";
import { contractSuccessesOf, type Target } from "../target.ts";
import { each, first, skip } from "../verdict.ts";

const DEPTH = 100_000;

export const viaInput = (stdin: string | null): Variation => ({ args: [], flags: ["--input", "-"], stdin });

export const inputOf = (example: Example): Fields =>
  example.reading.input ?? skip("No example can be put as an --input object.");

/** An example that can be put as `--input`, preferably one that has some input. */
export async function exampleWithInput(target: Target): Promise<Example> {
  const examples = (await contractSuccessesOf(target)).filter((example) => example.reading.input);
  const found = examples.find(({ args }) => args.length > 0) ?? examples[0];
  return found ?? skip("No example can be put as an --input object.");
}

export const inputRules: Rule[] = [
  {
    id: "input-json",
    level: "full",
    summary: "--input gives the same answer as arguments",
    fix: "Read the whole input as one JSON object from --input FILE, or from stdin for `-`.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const json = JSON.stringify(inputOf(example));
      await expectSame(example, viaInput(json), `With ${json} on stdin`);
    },
  },
  {
    id: "input-precedence",
    level: "full",
    summary: "The command line wins over --input",
    fix: "Start from the --input object, and put each value from the command line over it.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        const given = example.reading.values.find((value) => isFreeText(value) && !value.flag?.repeatable);
        if (!given || !example.reading.input) skip("No example gives a text.");
        const stdin = JSON.stringify({ [given.property]: "sobre-overridden" });
        await expectSame(example, { flags: ["--input", "-"], stdin }, `With ${stdin} on stdin as well`);
      }),
  },
  {
    id: "input-malformed",
    level: "full",
    summary: "--input that is broken, very deep or has an unknown key is refused with exit 2",
    fix: "Catch the JSON parser's errors, check the nesting (at most 64 levels) before you recurse, and check the keys.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const deep = {
        ...viaInput(`{"a":${"[".repeat(DEPTH)}${"]".repeat(DEPTH)}}`),
        feed: `{ printf '{"a":'; ${repeated("[", DEPTH)}; ${repeated("]", DEPTH)}; echo '}'; }`,
      };
      const cases: [string, Variation][] = [
        ["cut-off JSON", viaInput('{"a":')],
        ["JSON nested 100,000 deep", deep],
      ];
      if (!example.subject.manifest.input.additionalProperties) {
        cases.push(["an unknown key", viaInput(JSON.stringify({ ...inputOf(example), sobreUnknownKey: 1 }))]);
      }
      await each(cases, async ([what, variation]) =>
        expectRefusal(await example.run(variation), `${what} on stdin`, EXIT.invalidArguments),
      );
    },
  },
  {
    id: "input-limit",
    level: "full",
    summary: "--input beyond 16 MiB is refused",
    fix: "Stop reading at 16 MiB, and refuse with INPUT_TOO_LARGE.",
    async tool(target) {
      const example = await exampleWithInput(target);
      const json = JSON.stringify(inputOf(example));
      const padding = LIMITS.inputBytes + 2 ** 20;
      const feed = `{ printf %s ${shellWord(json)}; ${repeated(" ", padding)}; }`;
      const run = await example.run({ ...viaInput(json + " ".repeat(padding)), feed });
      expectRefusal(run, "17 MiB on stdin", EXIT.invalidArguments, "INPUT_TOO_LARGE");
    },
  },
];
