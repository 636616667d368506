import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Envelope, Meta, Truncation } from "../../foundations/contract/envelope.ts";
import type { ToolEvent } from "../../foundations/contract/events.ts";
import type { Effect, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import type { ClientCode } from "./errors.ts";

export type Schema = StandardSchemaV1 | JsonSchema | boolean;
export type Checked<S> = S extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<S> : unknown;

/** The tool's validated envelope, or one of the client's own. `exitCode` always agrees with it. */
export type Result<Data = unknown, Code extends string = string> = Envelope<Data, Code | ClientCode> & {
  exitCode: number;
  /** The last 64 KiB. */
  stderr: string;
};

export interface StderrEvent {
  type: "stderr";
  line: string;
}

export type JobEvent<Data = unknown, Item = unknown> = ToolEvent<Data, Item> | StderrEvent;

/** A running tool. Its events can be read once; leaving the loop early ends it. */
export interface Job<Data = unknown, Item = unknown, Code extends string = string>
  extends AsyncIterable<JobEvent<Data, Item>> {
  readonly result: Promise<Result<Data, Code>>;
}

/** What `run`, `stream` and `connect` have in common. */
export interface Settings {
  cwd?: string | undefined;
  /** Added to the minimal environment. `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** The deadline in milliseconds, retries included: 60,000 by default, `Infinity` for none. */
  timeout?: number | undefined;
  signal?: AbortSignal | undefined;
  /** The cap on all of stdout: 64 MiB for a document, 1 GiB for a stream. */
  maxBytes?: number | undefined;
  /** The cap on one line of a stream: 64 MiB. */
  maxLineBytes?: number | undefined;
  /** How many more attempts a `retryable` failure gets: 2 by default. */
  retries?: number | undefined;
  /** A JSON Lines file that gains one record for each call. */
  audit?: string | undefined;
  onStderr?: ((line: string) => void) | undefined;
}

export interface RunOptions<Output = Schema> extends Settings {
  output?: Output | undefined;
  /** The version to ask for and accept. Without it, the one that argv asks for, or else "1". */
  schemaVersion?: string | undefined;
  /** Written to the tool's stdin, which is otherwise empty. */
  stdin?: string | Uint8Array | undefined;
}

export interface StreamOptions<Output = Schema, Item = Schema> extends Omit<RunOptions<Output>, "retries"> {
  item?: Item | undefined;
}

export type PlanSummary = NonNullable<Meta["planSummary"]>;

export interface ApprovalRequest {
  operation: string;
  path: readonly string[];
  effect: Exclude<Effect, "read">;
  /** Without its secrets. */
  input: Record<string, unknown>;
  /** The dry run's `data`. Its free strings are the tool's, and untrusted. */
  plan: unknown;
  planDigest: string;
  warnings: string[];
  /** Set when the plan was too long to be shown whole. */
  truncated?: Truncation[];
  /** The plan's steps in numbers, if the tool counts them. */
  summary?: PlanSummary;
  /** The operation id has finished already, so approving only fetches its result. */
  replayed?: boolean;
}

/** Only `true` approves. */
export type Approve = (request: ApprovalRequest) => boolean | Promise<boolean>;

export interface ConnectOptions extends Settings {
  /** Without it, commands with effects are refused. */
  approve?: Approve | undefined;
  /** The schema version to hold each command to, by its path joined with spaces: `{ "operations list": "1" }`. */
  versions?: Readonly<Record<string, string>> | undefined;
  /** For a gateway's URL: the bearer token, which is `SOBRE_TOKEN` unless given. */
  token?: string | undefined;
}

export interface CallOptions extends Omit<ConnectOptions, "versions" | "token"> {
  /** Give the plan and change nothing. It needs no approval. */
  dryRun?: boolean | undefined;
  /** Go on only if this, from an earlier dry run, is still the digest of the plan. */
  expectPlan?: string | undefined;
  /** The idempotency key. Without it the client makes one for the call. */
  operationId?: string | undefined;
  limit?: number | "all" | undefined;
  cursor?: string | undefined;
  fields?: readonly string[] | undefined;
  schemaVersion?: string | undefined;
  onProgress?: ((completed: number, total: number | undefined) => void) | undefined;
}

export type Input = Readonly<Record<string, unknown>>;
type Arguments<Given> =
  Record<never, never> extends Given ? [input?: Given, options?: CallOptions] : [input: Given, options?: CallOptions];

/** One command of a connected tool. */
export interface Method<Given = Input, Data = unknown, Code extends string = string, Item = unknown> {
  (...call: Arguments<Given>): Promise<Result<Data, Code>>;
  /** Each page of a list in turn. A failure is the last one. */
  pages(...call: Arguments<Given>): AsyncIterable<Result<Data, Code>>;
  stream(...call: Arguments<Given>): Job<Data, Item, Code>;
}

export interface Calls {
  call(path: readonly string[], input?: Input, options?: CallOptions): Promise<Result>;
  pages(path: readonly string[], input?: Input, options?: CallOptions): AsyncIterable<Result>;
  stream(path: readonly string[], input?: Input, options?: CallOptions): Job;
}

type Outcome =
  | { ok: true; error: null; manifest: Manifest }
  | { ok: false; error: NonNullable<Result["error"]>; manifest: undefined };

// biome-ignore lint/suspicious/noExplicitAny: without generated types, any command may exist
export type AnyCommands = Record<string, any>;

/** If the manifest could not be read, `ok` is false and every call gives that failure. */
export type Connection<Commands = AnyCommands> = Calls & Outcome & Omit<Commands, keyof Calls | keyof Outcome | "then">;
