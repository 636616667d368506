import { defineCommand } from "./command.ts";
import type { Given, ListContext, ListDeclaration, QueryDeclaration, ReadOnly, Schema } from "./declaration.ts";
import { demand } from "./declaration-checks.ts";
import type { Command } from "./model.ts";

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
) => Command;

export type DeclareList<Extra = unknown, SharedCode extends string = never> = <
  Item extends Schema,
  Input extends Schema | undefined = undefined,
  const Returned extends ReadOnly<Given<Item>> = ReadOnly<Given<Item>>,
  Code extends string = never,
>(
  declaration: ListDeclaration<Input, Item, Returned, Code, SharedCode, Extra>,
) => Command;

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
    run: (input, ctx) => declaration.run(input as never, ctx as never),
  });
};

/** Declares a read command whose items are its result: streamed in `ndjson`, paged in `json`. */
export const list: DeclareList = (declaration) => {
  demand(
    declaration.item && !("output" in declaration),
    `The list "${declaration.summary}" takes \`item\` and no \`output\`.`,
  );
  demand(typeof declaration.run === "function", `The list "${declaration.summary}" has no \`run\`.`);
  return defineCommand(declaration, {
    effect: "read",
    describe: (shape) => ({ ...shape, list: true }),
    async run(input, plainContext, run) {
      const ctx = Object.assign(plainContext, { after: run.call.after }) as ListContext<string, unknown>;
      const items = (await declaration.run(input as never, ctx as never)) ?? [];
      demand(
        typeof items === "object" && (Symbol.iterator in items || Symbol.asyncIterator in items),
        "A list's `run` must return an array, yield its items or emit them.",
      );
      if (Symbol.asyncIterator in items) {
        for await (const item of items) {
          // A throw from `emit` closes the generator, so its `finally` is worth waiting for.
          run.lifetime.unwinds = true;
          const paused = ctx.emit(item);
          run.lifetime.unwinds = false;
          await paused;
        }
        return;
      }
      for (const item of items) {
        const paused = ctx.emit(item);
        if (paused) await paused;
      }
    },
  });
};
