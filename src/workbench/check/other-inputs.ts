// Inputs that differ from an example's, and are as likely to be valid.
import { basename, dirname, isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { flagsOf } from "../../foundations/flags/model.ts";
import { type Given, isFreeText } from "./arguments.ts";
import { shellLine, shellWord } from "./shell.ts";
import type { Example, Variation } from "./subject.ts";

/** The example with one value changed. A path is changed to a copy. */
function changed(value: Given): Variation | undefined {
  const { text, flag, replaced } = value;
  if (flag?.choices) return { args: replaced(`${flag.choices.find((choice) => `${choice}` !== text) ?? `${text}x`}`) };
  if (!isFreeText(value)) return /^\d+$/.test(text) ? { args: replaced(`${Number(text) + 1}`) } : undefined;
  if (isAbsolute(text) || /^\.*$/.test(basename(text)) || text.split("/").includes("..")) return undefined;
  const other = text.includes("/") ? `${dirname(text)}/other-${basename(text)}` : `other-${text}`;
  const setup = `[ ! -e ${shellWord(text)} ] || ${shellLine(["cp", "-RPp", "--", text, other])}`;
  return { args: replaced(other), setup };
}

export function otherInputs(example: Example): Variation[] {
  const { input: schema } = example.subject.manifest;
  const defaults = Object.fromEntries(flagsOf(schema).map((flag) => [flag.property, flag.schema.default]));
  const inputOf = ({ reading }: Example): object | undefined => reading.input && { ...defaults, ...reading.input };
  const own = inputOf(example);
  const others = example.subject.examples.filter(
    (other) => own && inputOf(other) && !isDeepStrictEqual(inputOf(other), own),
  );
  return [...example.reading.values.flatMap((value) => changed(value) ?? []), ...others.map(({ args }) => ({ args }))];
}
