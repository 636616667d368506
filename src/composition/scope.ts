import { describeSchema } from "../authoring/declaration/command.ts";
import type { AnyDeclaration, FlagsOptions, Parsed, Schema } from "../authoring/declaration/declaration.ts";
import { checkShape, demand } from "../authoring/declaration/declaration-checks.ts";
import { markFlags } from "../authoring/declaration/marks.ts";
import type { AnyMiddleware, Command } from "../authoring/declaration/model.ts";
import { type DeclareList, type DeclareQuery, list, query } from "../authoring/declaration/query.ts";
import type { Context } from "../authoring/run/context.ts";
import { content, type DeclareContent } from "../authoring/tool/content.ts";
import { type DeclareMutation, mutation } from "../effects/mutations/mutation.ts";
import type { ErrorDeclaration } from "../foundations/contract/exit-codes.ts";
import type { JsonSchema } from "../foundations/contract/manifest.ts";

declare const added: unique symbol;

/** What `next` gives. Returning it tells the compiler what the middleware added to the context. */
export interface Passed<Additions> {
  readonly [added]: Additions;
}

export type Next = <Additions extends object = object>(additions?: Additions) => Promise<Passed<Additions>>;

/** Declares commands that share options, errors and middleware. */
export interface Scope<Extra, Code extends string> {
  query: DeclareQuery<Extra, Code>;
  list: DeclareList<Extra, Code>;
  content: DeclareContent<Extra, Code>;
  mutation: DeclareMutation<Extra, Code>;
  /** Gives a scope whose commands run inside `middleware`, with what it hands to `next` in their context. */
  use<Additions>(
    middleware: (ctx: Context<Code> & Extra, next: Next) => Promise<Passed<Additions>>,
  ): Scope<Extra & Additions, Code>;
}

export interface ScopeDeclaration<Options, Code extends string> {
  /** Flags that every command of the scope takes. Handlers find them in `ctx.options`. */
  options?: Options;
  flags?: NoInfer<FlagsOptions<Options>>;
  errors?: Record<Code, ErrorDeclaration>;
}

function mergeInputs(own: JsonSchema, shared: JsonSchema): JsonSchema {
  const clash = Object.keys(shared.properties ?? {}).find((property) => own.properties?.[property]);
  demand(!clash, `"${clash}" is both an input of a command and an option of its scope.`);
  return {
    ...own,
    ...(shared.$defs && { $defs: { ...shared.$defs, ...own.$defs } }),
    properties: { ...own.properties, ...shared.properties },
    required: [...(own.required ?? []), ...(shared.required ?? [])],
  };
}

export function scope<Options extends Schema | undefined = undefined, Code extends string = never>(
  declaration: ScopeDeclaration<Options, Code> = {},
): Scope<{ options: Parsed<Options> }, Code> {
  const schema = declaration.options;
  const shared = schema
    ? markFlags(describeSchema(schema, "options", "input"), declaration.flags as AnyDeclaration["flags"])
    : {};
  const options = schema && { schema, properties: Object.keys(shared.properties ?? {}) };

  const withMiddleware = (middleware: readonly AnyMiddleware[]): unknown => {
    const scoped =
      (declare: (declared: never) => Command) =>
      (declared: never): Command => {
        const command = declare(declared);
        const errors = { ...declaration.errors, ...command.shape.errors };
        const shape = { ...command.shape, input: mergeInputs(command.shape.input, shared), errors };
        checkShape(shape);
        return { ...command, shape, options, middleware };
      };
    return {
      query: scoped(query),
      list: scoped(list),
      content: scoped(content),
      mutation: scoped(mutation),
      use: (next: AnyMiddleware) => withMiddleware([...middleware, next]),
    };
  };
  return withMiddleware([]) as Scope<{ options: Parsed<Options> }, Code>;
}
