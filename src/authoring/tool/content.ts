import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { defineCommand } from "../declaration/command.ts";
import type { Awaitable, CallerInput, Declaration, Parsed, Schema } from "../declaration/declaration.ts";
import { demand } from "../declaration/declaration-checks.ts";
import type { Command } from "../declaration/model.ts";
import type { Content } from "../output/content.ts";
import type { Context } from "../run/context.ts";

export interface ContentDeclaration<Input, Code extends string, SharedCode extends string, Extra>
  extends Omit<Declaration<Input, never, never, Code>, "trusted" | "earlier" | "reveals"> {
  /** Such as `text/csv` or `image/png`. */
  mediaType: string;
  run(
    input: Parsed<Input>,
    ctx: Omit<Context<Code | SharedCode>, "start" | "emit"> & Extra,
  ): Awaitable<Content> | AsyncIterable<string | Uint8Array>;
}

type ContentData = { mediaType: string; bytes: number; file?: string; text?: string; base64?: string };

export type DeclareContent<Extra = unknown, SharedCode extends string = never> = <
  Input extends Schema | undefined = undefined,
  Code extends string = never,
>(
  declaration: ContentDeclaration<Input, Code, SharedCode, Extra>,
) => Command<CallerInput<Input, Extra>, ContentData>;

const PIECE: Record<string, JsonSchema> = {
  text: { type: "string", description: "The content, if it is UTF-8 text" },
  base64: { type: "string", contentEncoding: "base64", description: "The content, if it is not" },
};

const OUTPUT: JsonSchema = {
  type: "object",
  properties: {
    mediaType: { type: "string", "x-trust": "trusted" },
    bytes: { type: "integer" },
    file: { type: "string", description: "The file that --output named" },
    ...PIECE,
  },
  required: ["mediaType", "bytes"],
};

/** Declares a read command whose result is text or bytes. */
export const content: DeclareContent = (declaration) =>
  defineCommand(declaration, {
    effect: "read",
    describe(shape) {
      const { mediaType, run } = declaration;
      demand(
        /^[\w.+-]+\/[\w.+-]+(?:;.*)?$/.test(mediaType),
        '`mediaType` must be such as "text/plain" or "image/png".',
      );
      demand(typeof run === "function" && !("output" in declaration), "Content takes `run` and no `output`.");
      return { ...shape, output: OUTPUT, item: { type: "object", properties: PIECE }, content: { mediaType } };
    },
    run: async (input, ctx, run) =>
      (await import("../output/content.ts")).deliver(run, () => declaration.run(input as never, ctx as never)),
  });
