// Declares an adapter's command that changes nothing: a list of its records, or a query for its one document.
import { type Command, type JsonSchema, jsonSchema, list, query, type View } from "../../index.ts";
import type { Parse, Reading } from "./adapter.ts";
import type { ProgramContext } from "./errors.ts";
import type { Place } from "./place.ts";
import type { Program } from "./program.ts";
import { compiled, evaluated, read, readerOf, unparsed } from "./reader.ts";
import { schemaOf, typed } from "./shapes.ts";
import type { Values } from "./template.ts";
import { requireRoom } from "./text.ts";

/** The schema of a reading's records. Those of `lines` and `text` are known without being declared. */
export function itemOf({ item, select }: Reading, parse: Parse, place: Place): JsonSchema {
  if (item !== undefined) return schemaOf(item, place.at("item"));
  if (select === undefined && parse === "lines") return schemaOf({ line: "string" }, place);
  return schemaOf(select === undefined && parse === "text" ? { text: "string" } : "any", place);
}

async function listOf(program: Program, parse: Parse): Promise<Command> {
  const { command, place, line, rules } = program;
  const item = itemOf(command, parse, place);
  const reader = await readerOf({ ...command, parse }, item, rules, place);
  const isPlainLines = parse === "lines" && !command.item && !command.select;
  return place.attempt(() =>
    list({
      ...program.declaration(),
      item: jsonSchema(item),
      ...(isPlainLines && { row: ({ line }: Record<string, unknown>) => line as string }),
      async run(input, ctx) {
        const given = ctx as ProgramContext;
        const values = await program.valuesOf(input as Values, given);
        await read(reader, line.expand(values), program.settingOf(values, given), given, ctx.emit as never);
      },
    }),
  );
}

async function queryOf(program: Program, parse: Parse): Promise<Command> {
  const { command, place, line, rules } = program;
  const isPlainText = parse === "text" && !command.output && !command.select && !command.gather;
  const output = schemaOf(command.output ?? (isPlainText ? { text: "string" } : "any"), place.at("output"));
  const reader = await readerOf({ ...command, parse }, undefined, rules, place);
  const gather = command.gather === undefined ? undefined : await compiled(command.gather, place.at("gather"));
  const isAll = output.type === "array" && parse !== "json" && parse !== "text";

  async function run(input: Values, ctx: ProgramContext): Promise<unknown> {
    const values = await program.valuesOf(input, ctx);
    const argv = line.expand(values);
    const [name = ""] = argv;
    const records: unknown[] = [];
    let size = 0;
    await read(reader, argv, program.settingOf(values, ctx), ctx, (record) => {
      size += JSON.stringify(record).length;
      requireRoom(size, name);
      records.push(record);
    });
    if (gather) return typed(evaluated(gather, records, name, ctx), output);
    if (isAll) return typed(records, output);
    if (records.length === 1) return typed(records[0], output);
    throw unparsed(name, ctx.t("{count} records instead of one", { count: records.length }), ctx);
  }

  const text = (data: { text: string }, view: View): string => view.lines(data.text).join("\n");
  return place.attempt(() =>
    query({ ...program.declaration(), output: jsonSchema(output), run, ...(isPlainText && { text }) } as never),
  );
}

export function readOf(program: Program): Promise<Command> {
  const { item, output, gather, parse = item ? "lines" : "text" } = program.command;
  const isDocument = output ?? gather ?? (!item && (parse === "json" || parse === "text"));
  return isDocument ? queryOf(program, parse) : listOf(program, parse);
}
