import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { defineCommand, errorMaker } from "../declaration/command.ts";
import type { Awaitable, Declaration } from "../declaration/declaration.ts";
import type { Command } from "../declaration/model.ts";
import type { Context } from "../run/context.ts";
import type { Tool } from "./tool.ts";

export interface WrapperDeclaration<Code extends string>
  extends Pick<
    Declaration<undefined, never, never, Code>,
    "summary" | "description" | "errors" | "examples" | "hidden"
  > {
  /** Describes the first argument, for help. */
  source: string;
  /** Makes the tool that the first argument stands for. */
  load(source: string, ctx: Pick<Context<NoInfer<Code>>, "env" | "error">): Awaitable<Tool>;
}

const inputOf = (description: string): JsonSchema => ({
  type: "object",
  properties: {
    source: { type: "string", description },
    args: { type: "array", items: { type: "string" }, "x-command": true },
  },
  required: ["source"],
});

/** Declares a command that makes a tool from its first argument. The rest of the command line is that tool's, flags included. */
export function wrapper<Code extends string = never>(declaration: WrapperDeclaration<Code>): Command {
  return defineCommand(declaration, {
    effect: "read",
    describe: (shape) => ({ ...shape, input: inputOf(declaration.source), positional: ["source", "args"], output: {} }),
    async load(source, { env }) {
      return (await declaration.load(source, { env, error: errorMaker(declaration.errors ?? {}) })).settings;
    },
    run() {
      throw failure("INVALID_ARGUMENTS", "This command takes its first argument on the command line alone.");
    },
  });
}
