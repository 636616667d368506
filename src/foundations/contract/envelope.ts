/** A value that JSON carries exactly. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Format = "text" | "json" | "ndjson";

export interface EnvelopeError<Code extends string = string> {
  /** Stable, in UPPER_SNAKE case. Programs branch on this, never on `message`. */
  code: Code;
  message: string;
  retryable: boolean;
  hint?: string;
  details?: Json;
  retryAfterMs?: number;
}

/** An array that was cut to fit `--max-output`. */
export interface Truncation {
  /** Dotted, from the envelope: `data.moves`. */
  path: string;
  kept: number;
  total: number;
}

export interface Meta {
  operationId?: string;
  planDigest?: string;
  /** What a plan holds, in short. */
  planSummary?: { steps: number; destructive: boolean; kinds?: Record<string, number> };
  replayed?: boolean;
  nextCursor?: string;
  truncated?: Truncation[];
  /** Dotted paths, from the envelope, of fields that a dry run or a replay cannot give. */
  unknown?: string[];
  /** Dotted paths, from the envelope, of secrets that it holds in clear. Keep them from logs and models. */
  revealed?: string[];
  /** Command lines that may help. They are data: nobody runs them automatically. */
  suggestions?: string[][];
}

interface EnvelopeFrame {
  schemaVersion: string;
  operation: string;
  warnings: string[];
  meta?: Meta;
}

export type Envelope<Data = unknown, Code extends string = string> = EnvelopeFrame &
  ({ ok: true; data: Data; error: null } | { ok: false; data: Data | null; error: EnvelopeError<Code> });
