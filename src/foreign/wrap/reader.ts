// Runs a command line that changes nothing, and hands over its records as they come.

import { isUtf8 } from "node:buffer";
import type { JsonSchema } from "../../index.ts";
import type { Reading } from "./adapter.ts";
import { messageOf, type ProgramContext, sample } from "./errors.ts";
import { type EndingRule, errorOf, exitFailure, type ProgramEnding, saidBy } from "./exits.ts";
import { launch, type Setting } from "./launch.ts";
import { type Format, formatOf, Unparsed } from "./parsers.ts";
import type { Place } from "./place.ts";
import { typed } from "./shapes.ts";
import { Blocks, spelled } from "./text.ts";

const TRIED_TO_WRITE = /read-?only|EROFS|unable to open database/i;
const READS_CANNOT_WRITE =
  "A read can write nothing, not even a lock file. Use the program's read-only option, or declare effect: write.";

export interface Reader {
  format: Format;
  rules: EndingRule[];
  /** Turns one parsed record into the records of the result: none, one or several. */
  refine(record: unknown): unknown[];
  /** Turns warnings about the result into failures, because an effect depends on it. */
  strict?: boolean;
}

export async function compiled(expression: string, place: Place): Promise<(value: unknown) => unknown> {
  return (await import("./select.ts")).selectorOf(expression, place);
}

/** For a list, which has an `item`, each element of a JSON array or of a selected array is a record of its own. */
export async function readerOf(
  { parse, select }: Required<Pick<Reading, "parse">> & Pick<Reading, "select">,
  item: JsonSchema | undefined,
  rules: EndingRule[],
  place: Place,
): Promise<Reader> {
  const format = formatOf(parse, place.at("parse"));
  const selector = select === undefined ? undefined : await compiled(select, place.at("select"));
  const elements = (value: unknown): unknown[] => (item && Array.isArray(value) ? value : [value]);

  function selectedFrom(record: unknown): unknown[] {
    if (!selector) return [record];
    const selected = selector(record);
    const records = item?.type === "array" ? [selected] : elements(selected);
    return records.filter((one) => one !== null && one !== false);
  }

  function refine(parsed: unknown): unknown[] {
    const records = parse === "json" ? elements(parsed) : [parsed];
    return records.flatMap(selectedFrom).map((record) => typed(record, item));
  }
  return { format, rules, refine };
}

export function unparsed(program: string, text: string, ctx: ProgramContext): Error {
  return ctx.error("UNPARSED_OUTPUT", "{program} wrote what its adapter does not describe: {text}", {
    values: { program, text: sample(text) },
  });
}

/** JMESPath throws when a function meets a value of the wrong type. */
export function evaluated<Result>(
  select: (value: unknown) => Result,
  value: unknown,
  program: string,
  ctx: ProgramContext,
): Result {
  try {
    return select(value);
  } catch (error) {
    throw unparsed(program, `(${(error as Error).message}) ${JSON.stringify(value)}`, ctx);
  }
}

/** A message that one of the adapter's rules matches needs no warning. */
function isExpected(ending: ProgramEnding, rules: readonly EndingRule[]): boolean {
  return rules.some(({ exitCode, stderr }) => exitCode === ending.exitCode && stderr?.exec(ending.stderr)?.[0]);
}

export async function read(
  { format, rules, refine, strict }: Reader,
  argv: readonly string[],
  setting: Setting,
  ctx: ProgramContext,
  onRecord: (record: unknown) => unknown,
): Promise<void> {
  const [program = ""] = argv;
  const parser = await format.open(program);
  const blocks = new Blocks(format.separator, program);
  let firstUnparsed: Unparsed | undefined;
  let fatal: Unparsed | undefined;
  let parsedAny = false;
  let isAllText = true;

  async function take(block: Buffer | undefined, isLast: boolean): Promise<void> {
    // After a fatal fault the program still runs to its end, because its exit code may explain the fault.
    if (!block || fatal) return;
    if (isAllText && !isUtf8(block)) {
      isAllText = false;
      if (strict) fatal = new Unparsed(spelled(block));
      else {
        ctx.warn("NOT_UTF8", ctx.t("{program} wrote bytes that are not UTF-8. They are shown as \\xNN.", { program }));
      }
    }
    for (const parsed of await parser(spelled(block), isLast)) {
      if (parsed instanceof Unparsed) {
        firstUnparsed ??= parsed;
        if (strict || parsed.fatal) fatal ??= parsed;
        else ctx.warn("UNPARSED_OUTPUT", messageOf(unparsed(program, parsed.text, ctx), ctx));
        continue;
      }
      parsedAny = true;
      for (const record of evaluated(refine, parsed, program, ctx)) {
        const paused = onRecord(record);
        if (paused instanceof Promise) await paused;
      }
    }
  }

  const ending = await launch(argv, setting, ctx, (chunk) => take(blocks.push(chunk), false));
  const error = errorOf(rules, ending);
  const isPartial = error?.exit === 5 && !strict;
  const rest = blocks.rest();
  if (error && !isPartial) {
    const hint = TRIED_TO_WRITE.test(ending.stderr) ? READS_CANNOT_WRITE : undefined;
    const stdout = firstUnparsed?.text ?? rest.toString();
    throw exitFailure(error.exit === 5 ? "COMMAND_FAILED" : error.code, argv, { ...ending, stdout }, ctx, { hint });
  }
  await take(rest, true);
  fatal ??= parsedAny ? undefined : firstUnparsed;
  if (fatal) throw unparsed(program, fatal.text, ctx);
  if (error) ctx.fail(error.code, messageOf(exitFailure(error.code, argv, ending, ctx), ctx));
  else if (saidBy(ending) && !isExpected(ending, rules)) ctx.warn("PROGRAM_SAID", saidBy(ending));
}

export async function readAll(
  reader: Reader,
  argv: readonly string[],
  setting: Setting,
  ctx: ProgramContext,
): Promise<unknown[]> {
  const records: unknown[] = [];
  await read(reader, argv, setting, ctx, (record) => records.push(record));
  return records;
}
