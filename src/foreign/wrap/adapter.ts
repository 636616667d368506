// An adapter as its file has it. spec/adapter.schema.json says the same for editors and for validation.

type Scalar = string | number | boolean;
/** A list is a group of words that come, go and repeat together. */
export type Word = Scalar | Word[] | { if: string; then?: Word; else?: Word };

export interface ExitRule {
  stderr?: string;
  /** An error's code, or `ok`. */
  error?: string;
  exit?: 2 | 3 | 4 | 5;
  retryable?: boolean;
  summary?: string;
}

export type Exits = Record<string, string | ExitRule | ExitRule[]>;

export interface ParseOptions {
  regex?: string | string[];
  start?: string;
  separator?: string;
  csv?: { delimiter?: string; columns?: string[] };
}

export type Parse = "json" | "ndjson" | "csv" | "lines" | "text" | ParseOptions;

/** A type name, a list of one shape, a map of shapes, or a JSON Schema. */
export type Shape = string | Shape[] | { [key: string]: unknown };

/** What an adapter may say for all its commands, and a command for itself. */
export interface SharedSettings {
  env?: Record<string, Scalar>;
  pass?: string[];
  network?: boolean;
  credentials?: string[];
  sockets?: boolean;
  endOfOptions?: string;
  exit?: Exits;
  reach?: string;
}

/** A command line whose output is read. */
export interface Reading {
  run: Word[];
  parse?: Parse;
  select?: string;
  item?: Shape;
  exit?: Exits;
}

export interface Lookup extends Pick<Reading, "run" | "exit"> {
  match?: string;
}

export interface AdapterCommand extends Reading, SharedSettings {
  summary: string;
  description?: string;
  effect?: "read" | "write" | "destructive";
  input?: Shape;
  positional?: string[];
  flags?: Record<string, object>;
  examples?: { args: string[]; summary?: string }[];
  timeout?: string;
  stdin?: string;
  gather?: string;
  output?: Shape;
  root?: string;
  omit?: string;
  plan?: Reading & { saved?: string };
  writes?: string[];
  escapes?: Record<string, string>;
}

export interface Adapter extends SharedSettings {
  name: string;
  version: string | number;
  summary?: string;
  lookups?: Record<string, Lookup>;
  commands: Record<string, AdapterCommand>;
}
