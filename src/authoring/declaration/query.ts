import type { Paging } from "../run/sink.ts";
import { defineCommand } from "./command.ts";
import type { CallerInput, Given, ListDeclaration, Parsed, QueryDeclaration, ReadOnly, Schema } from "./declaration.ts";
import { demand } from "./declaration-checks.ts";
import type { Command, Run } from "./model.ts";
import { withStragglers } from "./stragglers.ts";

type Expected<Output, Shown> = ReadOnly<Shown extends Schema ? Given<Output> & Given<Shown> : Given<Output>>;

export type DeclareQuery<Extra = unknown, SharedCode extends string = never> = <
  Output extends Schema,
  Input extends Schema | undefined = undefined,
  Item extends Schema | undefined = undefined,
  Started extends Schema | undefined = undefined,
  Shown extends Schema | undefined = undefined,
  const Returned extends Expected<Output, Shown> = Expected<Output, Shown>,
  Code extends string = never,
>(
  declaration: QueryDeclaration<Input, Output, Item, Started, Shown, Returned, Code, SharedCode, Extra>,
) => Command<CallerInput<Input, Extra>, Parsed<Output>>;

export type DeclareList<Extra = unknown, SharedCode extends string = never> = <
  Item extends Schema,
  Input extends Schema | undefined = undefined,
  const Returned extends ReadOnly<Given<Item>> = ReadOnly<Given<Item>>,
  Code extends string = never,
>(
  declaration: ListDeclaration<Input, Item, Returned, Code, SharedCode, Extra>,
) => Command<CallerInput<Input, Extra>, { items: Parsed<Item>[] }>;

/** Declares a command that reads and changes nothing. */
export const query: DeclareQuery = (declaration) => {
  demand(
    declaration.output,
    `The query "${declaration.summary}" has no \`output\`. If its items are its result, use \`list\`.`,
  );
  demand(typeof declaration.run === "function", `The query "${declaration.summary}" has no \`run\`.`);
  return defineCommand(declaration, {
    effect: "read",
    holdsStart: declaration.started !== undefined,
    run(input, ctx, run) {
      const handler = (): unknown => declaration.run(input as never, ctx as never);
      return declaration.item ? withStragglers(run, handler, () => false) : handler();
    },
  });
};

async function emitAll(items: unknown, { sink, lifetime }: Run): Promise<void> {
  demand(
    typeof items === "object" && items && (Symbol.iterator in items || Symbol.asyncIterator in items),
    "A list's `run` must return an array, yield its items or emit them.",
  );
  if (Symbol.asyncIterator in items) {
    for await (const item of items as AsyncIterable<unknown>) {
      // A throw from `emit` closes the generator, so its `finally` is worth waiting for.
      lifetime.unwinds = true;
      const paused = sink.item(item);
      lifetime.unwinds = false;
      if (paused) await paused;
    }
    return;
  }
  for (const item of items as Iterable<unknown>) {
    const paused = sink.item(item);
    if (paused) await paused;
  }
}

/** Declares a read command whose items are its result: streamed in `ndjson`, paged in `json`. */
export const list: DeclareList = (declaration) => {
  demand(
    declaration.item && !("output" in declaration),
    `The list "${declaration.summary}" takes \`item\` and no \`output\`.`,
  );
  demand(typeof declaration.run === "function", `The list "${declaration.summary}" has no \`run\`.`);
  return defineCommand(declaration, {
    effect: "read",
    describe(shape) {
      demand(!(declaration.text && declaration.row), "A list takes `text` or `row`, and not both.");
      return { ...shape, list: true, seeks: declaration.key ? true : undefined };
    },
    async run(input, ctx, run) {
      const paging = run.sink.paging as Paging;
      const { limit, after, pageToken } = paging;
      Object.assign(ctx, { limit, after, pageToken, nextPage: (token: string) => paging.nextPage(token) });
      const handler = (): unknown => declaration.run(input as never, ctx as never);
      await emitAll((await withStragglers(run, handler, (given) => given !== undefined)) ?? [], run);
      paging.end();
    },
  });
};
