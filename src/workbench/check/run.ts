import type { Envelope } from "../../foundations/contract/envelope.ts";
import { attempt, type Change } from "./tree.ts";

export type Fields = Record<string, unknown>;
/** What a tool wrote as its envelope, before any rule has judged it. */
export type Claimed = Partial<Envelope>;

export const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined if it is not JSON. A byte order mark is ignored here, because a rule of its own reports it. */
export const parsed = (text: string): unknown => attempt(() => JSON.parse(text.replace(/^\ufeff/, "")));

/** One document, or several in a row: each on its line, or each indented from the margin. Undefined for anything else. */
export function documentsIn(text: string): unknown[] | undefined {
  const ways = [() => [text], () => text.split("\n"), () => text.split(/\n(?=[^\s}\]])/)];
  for (const split of ways) {
    const documents = split().flatMap((piece) => (piece.trim() === "" ? [] : [parsed(piece)]));
    if (!documents.includes(undefined)) return documents;
  }
  return undefined;
}

export const isEnding = (event: Fields | undefined): boolean => event?.type === "completed" || event?.type === "failed";

export interface Observed {
  operation: string;
  /** This run alone, as a shell command. */
  command: string;
  /** The same with all that led up to it, to be typed in a copy of the fixture. */
  line: string;
  mode: "text" | "json" | "ndjson";
  exitCode: number;
  /** Its exit code is one that comes with a result. */
  hasData: boolean;
  bytes: Buffer;
  /** These two have the workspace's path replaced. */
  stdout: string;
  stderr: string;
  /** Why the checker ended it, if it did. */
  stopped: "time" | "size" | "probe" | undefined;
  /** Readings of `performance.now()`. */
  times: { start: number; firstOutput: number | undefined; lastOutput: number | undefined; end: number };
  changes: Change[];
  /** What strace recorded, if it was asked to. */
  trace: string | undefined;
}

/** One finished run, read tolerantly so that a single fault does not hide the others. */
export interface Run extends Observed {
  ms: number;
  lines: string[];
  /** In `json`: the document, even from among stray lines. */
  document: unknown;
  /** In `ndjson`: the lines that are objects. */
  events: Fields[];
  envelope: Claimed | undefined;
  /** `error.code`. */
  code: string | undefined;
}

const resemblesEnvelope = (value: unknown): value is Claimed =>
  isObject(value) && ["schemaVersion", "operation", "ok", "data", "error"].filter((key) => key in value).length >= 3;

function documentIn(stdout: string, lines: readonly string[]): unknown {
  return (
    parsed(stdout) ??
    parsed(stdout.slice(stdout.indexOf("{"), stdout.lastIndexOf("}") + 1)) ??
    parsed(lines.find((line) => line.startsWith("{") && resemblesEnvelope(parsed(line))) ?? "")
  );
}

export function readRun(observed: Observed): Run {
  const { stdout, mode, times } = observed;
  const lines = stdout === "" ? [] : stdout.replace(/\n$/, "").split("\n");
  const events = mode === "ndjson" ? lines.map(parsed).filter(isObject) : [];
  const document = mode === "ndjson" ? undefined : documentIn(stdout, lines);
  const result = document ?? events.findLast(isEnding)?.result;
  const envelope = resemblesEnvelope(result) ? result : undefined;
  return { ...observed, ms: times.end - times.start, lines, document, events, envelope, code: envelope?.error?.code };
}

export const gaveData = (run: Run): boolean => run.hasData;

export const outcome = (run: Run): string =>
  run.stopped ? "did not end" : `exited ${run.exitCode}${run.code ? ` with ${run.code}` : ""}`;

export const itemsOf = (run: Run): unknown[] =>
  run.events.filter(({ type }) => type === "item").map(({ data }) => data);

/** The items of a list's page in `json`. */
export const pageOf = (run: Run): unknown[] | undefined => {
  const data = run.envelope?.data;
  return isObject(data) && Array.isArray(data.items) ? data.items : undefined;
};
