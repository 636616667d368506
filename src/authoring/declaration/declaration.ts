import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../../foundations/contract/envelope.ts";
import type { ErrorDeclaration } from "../../foundations/contract/exit-codes.ts";
import type { Example } from "../../foundations/contract/manifest.ts";
import type { Context } from "../run/context.ts";
import type { View } from "../text/view.ts";

export type Schema = StandardSchemaV1;
/** What a handler receives for an input schema, and what a text view receives for an output schema. */
export type Parsed<S> = S extends Schema ? StandardSchemaV1.InferOutput<S> : Record<never, never>;
/** What a handler hands over for an output or item schema. */
export type Given<S> = S extends Schema ? StandardSchemaV1.InferInput<S> : never;
/** Sobre only reads what a handler returns. Saying so lets `"on"` stay a literal without the author's `as const`. */
export type ReadOnly<Value> = Value extends readonly (infer Element)[]
  ? number extends Value["length"]
    ? readonly ReadOnly<Element>[]
    : Readonly<Value>
  : Value extends object
    ? { readonly [Key in keyof Value]: ReadOnly<Value[Key]> }
    : Value;
export type Awaitable<T> = T | Promise<T>;
/** What a caller may give a command: its own input, and the options of its scope. */
export type CallerInput<Input, Extra> = (Input extends Schema ? Given<Input> : object) &
  (Extra extends { options: infer Options } ? { [Name in keyof Options]: unknown } : unknown);
type Property<Input> = keyof Given<Input> & string;

export interface FlagOptions<Name extends string = string> {
  /** The flag without its dashes, where the input's name in kebab case is not wanted or is taken. */
  long?: string;
  /** One letter or digit. */
  short?: string;
  aliases?: readonly string[];
  /** The value names files or folders: `~` is the home folder, and completions offer files. */
  path?: boolean;
  /** The number is how often the flag is given, as in `-vvv`. */
  count?: boolean;
  /** The value when the flag is given alone. Any other then follows `=`, as in `--color=never`. */
  implied?: Json;
  /** The flag takes every word up to the next flag. */
  variadic?: boolean;
  /** What stands between an array's values in one word, or between a map's key and its value. */
  separator?: string;
  /**
   * `true` lets a config file that is found in the working folder set it, even when the run holds a secret. `false`
   * means that neither such a file nor a model may set it.
   */
  fromFolder?: boolean;
  /** The environment variable that supplies the value when no flag does. */
  env?: string;
  /** The value comes from `env`, `--NAME-file` or `--input`, never from argv, and is redacted from all output. */
  secret?: boolean;
  hidden?: boolean;
  /** What to use instead. */
  deprecated?: string;
  conflicts?: readonly Name[];
  needs?: readonly Name[];
}

export type FlagsOptions<Input> = { [Name in Property<Input>]?: FlagOptions<Property<Input>> };

/** How to answer in an earlier schema version. */
export interface EarlierVersion<Data, Item> {
  output?: Schema;
  item?: Schema;
  toData?(data: Data): unknown;
  toItem?(item: Item): unknown;
}

/** What every kind of command declares. */
export interface Declaration<Input, Data, Item, Code extends string> {
  summary: string;
  description?: string;
  input?: Input;
  /** Input properties that are given by position. Only the last may be an array. */
  positional?: readonly NoInfer<Property<Input>>[];
  flags?: NoInfer<FlagsOptions<Input>>;
  errors?: Record<Code, ErrorDeclaration>;
  /** An object schema for the fields of each warning, by code. */
  warnings?: Record<string, Schema>;
  /** Dotted paths of output or item strings that never hold outside text. A path has no array indexes: `moves.kind`. */
  trusted?: readonly string[];
  /** Dotted paths of secret output strings that a real run shows to its direct caller, such as a new token. */
  reveals?: readonly string[];
  examples?: readonly Example[];
  /** "1" unless raised. Raise it exactly when a consumer could break. */
  schemaVersion?: string;
  earlier?: Record<string, NoInfer<EarlierVersion<Data, Item>>>;
  /** The deadline when `--timeout` gives none, such as `"30s"`. */
  timeout?: string;
  /** What `ctx.progress` counts, so that the bar shows sizes. Events keep the plain numbers. */
  progressUnit?: "bytes";
  aliases?: readonly string[];
  hidden?: boolean;
  /** What to use instead. */
  deprecated?: string;
}

export interface QueryDeclaration<
  Input,
  Output,
  Item,
  Started,
  Shown,
  Returned,
  Code extends string,
  SharedCode extends string,
  Extra,
> extends Declaration<Input, Given<Output>, Given<Item>, Code> {
  output: Output;
  /** Records that `ctx.emit` streams in `ndjson`. */
  item?: Item;
  /** The command's own fields in the `started` event, which then waits for `ctx.start`. */
  started?: Started;
  /** More fields of the result, for the text view alone. They are no part of the contract. */
  textFields?: Shown;
  run(input: Parsed<Input>, ctx: Context<Code | SharedCode, Given<Item>, Given<Started>> & Extra): Awaitable<Returned>;
  /** The text view. Control characters in the data's strings are already spelled out. */
  text?(data: Shown extends Schema ? Parsed<Output> & Parsed<Shown> : Parsed<Output>, view: View): string;
}

export interface ListContext<Code extends string, Item> extends Context<Code, Item> {
  /** For a command with `key`: the key of the last item of the page before. Give only the items after it. */
  readonly after: string | undefined;
  /** How many items the caller wants, or `undefined` for all. Giving more or fewer does no harm. */
  readonly limit: number | undefined;
  /** The service's page to start from, as it was given to `nextPage`. It is undefined for the first page. */
  readonly pageToken: string | undefined;
  /** Says that the next items come from the service's page `token`. It stops the handler if the caller has enough. */
  nextPage(token: string): void;
}

export interface ListDeclaration<Input, Item, Returned, Code extends string, SharedCode extends string, Extra>
  extends Omit<Declaration<Input, never, Given<Item>, Code>, "reveals"> {
  item: Item;
  /** An item's place in the order. Without it, each page produces the earlier items again. */
  key?(item: Given<Item>): string;
  /** Returns or yields the items in a stable order, or sends them with `ctx.emit`. */
  run(
    input: Parsed<Input>,
    ctx: ListContext<Code | SharedCode, Given<Item>> & Extra,
    // biome-ignore lint/suspicious/noConfusingVoidType: a handler that emits returns nothing
  ): Awaitable<void | Iterable<Returned>> | AsyncIterable<Returned>;
  /** One item in text mode, shown as it comes. */
  row?(item: Parsed<Item>, view: View): string;
  /** The whole list in text mode, shown once it has ended. */
  text?(data: { items: Parsed<Item>[] }, view: View): string;
}

/** A declaration of any kind, with its inferred types forgotten. */
export interface AnyDeclaration extends Omit<Declaration<Schema, never, never, string>, "positional" | "flags"> {
  positional?: readonly string[];
  flags?: Record<string, FlagOptions | undefined>;
  output?: Schema;
  item?: Schema;
  started?: Schema;
  textFields?: Schema;
  key?(item: never): string;
  row?(item: never, view: View): string;
  text?(data: never, view: View): string;
}
