import type { Envelope } from "./envelope.ts";

export interface StartedEvent {
  type: "started";
  schemaVersion?: string;
  operation?: string;
  operationId?: string;
  [declaredField: string]: unknown;
}

export interface ProgressEvent {
  type: "progress";
  completed: number;
  total?: number;
}

export interface ItemEvent<Item = unknown> {
  type: "item";
  data: Item;
}

export interface WarningEvent {
  type: "warning";
  code: string;
  message?: string;
  [declaredField: string]: unknown;
}

export interface CompletedEvent<Data = unknown> {
  type: "completed";
  completed: number;
  failed: number;
  result?: Envelope<Data>;
}

export interface FailedEvent<Data = unknown> {
  type: "failed";
  result?: Envelope<Data>;
}

/** One line of `--format ndjson`. Versions, messages and results are optional because readers accept the short form. */
export type ToolEvent<Data = unknown, Item = unknown> =
  StartedEvent | ProgressEvent | ItemEvent<Item> | WarningEvent | CompletedEvent<Data> | FailedEvent<Data>;
