import type { Envelope, Truncation } from "../../foundations/contract/envelope.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { largestThatFits, TOO_LARGE, type Weighed } from "./fit.ts";
import { parsePicks } from "./picks.ts";
import { createScrubber, type PrivacyOptions } from "./privacy.ts";
import { type EvidenceSubject, type Rendering, render, renderVerdict } from "./render.ts";
import type { Bounds } from "./select.ts";
import { validated } from "./validate.ts";

export interface EvidenceOptions extends PrivacyOptions {
  /** Dotted paths of the fields to keep, in the data or in each item of a page. Arrays take no step. */
  pick?: readonly string[] | undefined;
  /** The most UTF-8 bytes of the whole text: 8192, unless `maxTokens` is given. */
  maxBytes?: number | undefined;
  /** The most tokens of the whole text, as `countTokens` counts them. */
  maxTokens?: number | undefined;
  countTokens?: ((text: string) => number) | undefined;
  /** Bounds on each list and string, which are otherwise cut only to fit the budget. */
  maxItems?: number | undefined;
  maxCharacters?: number | undefined;
  /** How many levels of the data are shown: 12 unless given. */
  maxDepth?: number | undefined;
  /** The command's output schema, which tells trusted strings and secret fields from the rest. */
  schema?: JsonSchema | undefined;
  /** Takes any data or text instead of an envelope. A string says where it came from, in the label. */
  plain?: boolean | string | undefined;
  /** A string that is cut keeps its end as well as its start. Plain data does so unless this is false. */
  keepEnds?: boolean | undefined;
}

export interface Evidence {
  /** What to give the model. */
  text: string;
  operation: string;
  schemaVersion: string;
  ok: boolean;
  /** What code should decide on, rather than on anything that a model says of the text. */
  error: { code: string; retryable: boolean } | null;
  /** Each list, object and string that the text shows only in part. */
  cuts: Truncation[];
}

const DEFAULT_BYTES = 8192;
const DEEPEST = 256;
const LARGEST_SIZE = 2 ** 31;
const BYTES_PER_TOKEN = 32;
/** Tables state repeated text once, so a text can stand for this many times its size. */
const COMPRESSION = 16;
/** For budgets that have no room for one item of each list. */
const LAST_RESORTS: Bounds[] = [
  { items: 1, fields: 16, characters: 32, depth: 4 },
  { items: 0, fields: 16, characters: 16, depth: 2 },
  { items: 0, fields: 4, characters: 8, depth: 1 },
  { items: 0, fields: 0, characters: 0, depth: 0 },
];

const BOUNDS = ["maxBytes", "maxTokens", "maxItems", "maxCharacters", "maxDepth"] as const;
const OPTIONS: readonly string[] = [
  ...BOUNDS,
  "countTokens",
  "pick",
  "schema",
  "secrets",
  "keepPaths",
  "forReview",
  "plain",
  "keepEnds",
];

/** An option that was ignored would let through what it was meant to keep out. */
function checkOptions(options: EvidenceOptions): void {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new TypeError(`toEvidence has no option ${unknown}. Its options are ${OPTIONS.join(", ")}.`);
  for (const name of ["pick", "secrets"] as const) {
    if (!Array.isArray(options[name] ?? [])) throw new TypeError(`${name} must be an array of strings.`);
  }
  if ("~standard" in Object(options.schema) && !Object.hasOwn(Object(options.schema), "$schema")) {
    throw new TypeError("schema must be a JSON Schema, such as the command's output in its manifest.");
  }
  for (const name of BOUNDS) {
    const value = options[name];
    if (value !== undefined && !(value >= 0 && Math.floor(value) === value)) {
      throw new RangeError(`${name} must be a whole number, not ${value}.`);
    }
  }
  if ((options.maxTokens === undefined) !== (options.countTokens === undefined)) {
    throw new TypeError("maxTokens and countTokens must be given together.");
  }
}

function subjectOf(envelope: Envelope, options: EvidenceOptions): EvidenceSubject {
  const { data, meta } = envelope;
  const record = typeof data === "object" && data !== null && !Array.isArray(data) ? data : undefined;
  const isPage = record && "items" in record && Array.isArray(record.items);
  const has = (path: string): boolean => !record || Object.hasOwn(record, path.split(".")[0] as string);
  const paths = options.pick?.map((path) => (isPage && !has(path) ? `items.${path}` : path));
  const cutByTool = Array.isArray(meta?.truncated) ? meta.truncated : [];
  return {
    envelope,
    isPlain: Boolean(options.plain),
    keepsEnds: options.keepEnds ?? Boolean(options.plain),
    place: options.schema && placeOf(options.schema),
    picks: paths && parsePicks(paths),
    missing: paths?.filter((path) => !has(path)) ?? [],
    scrub: createScrubber(options),
    guessesSecrets: !options.forReview,
    margin: Math.max(512, ...(options.secrets ?? []).map((secret) => secret.length)),
    totals: new Map(cutByTool.filter((cut) => Number.isSafeInteger(cut?.total)).map((cut) => [cut.path, cut.total])),
    keys: new Map(),
  };
}

function fitted(subject: EvidenceSubject, options: EvidenceOptions): Rendering {
  const { maxTokens, countTokens, maxItems = Infinity, maxCharacters = Infinity, maxDepth = 12 } = options;
  const { maxBytes = maxTokens === undefined ? DEFAULT_BYTES : maxTokens * BYTES_PER_TOKEN } = options;
  const weighed = (rendering: Rendering | undefined): Weighed<Rendering> => {
    if (!rendering) return TOO_LARGE;
    const bytes = Buffer.byteLength(rendering.text) / maxBytes;
    const load =
      countTokens && bytes <= 1 ? Math.max(bytes, countTokens(rendering.text) / (maxTokens as number)) : bytes;
    return { value: load <= 1 ? rendering : undefined, load };
  };
  const attempt = ({ items, fields, characters, depth }: Bounds): Weighed<Rendering> => {
    const bounds = {
      items: Math.min(items, maxItems),
      fields,
      characters: Math.min(characters, maxCharacters),
      depth: Math.min(depth, maxDepth, DEEPEST),
    };
    return weighed(render(subject, bounds, maxBytes * COMPRESSION));
  };
  // Lists and strings grow together, so that neither crowds out the other.
  const sized = (size: number): Weighed<Rendering> =>
    attempt({ items: size, fields: Math.max(size, 64), characters: 64 + size * 16, depth: Infinity });

  let rendering = sized(Infinity).value ?? largestThatFits(Math.min(maxBytes, LARGEST_SIZE), sized);
  for (const bounds of LAST_RESORTS) rendering ??= attempt(bounds).value;
  rendering ??= weighed(renderVerdict(subject, true)).value ?? weighed(renderVerdict(subject, false)).value;
  if (rendering) return rendering;
  const least = renderVerdict(subject, false).text;
  const needed = `${Buffer.byteLength(least)} bytes${countTokens ? ` and ${countTokens(least)} tokens` : ""}`;
  throw new RangeError(`The budget is too small: the label and the outcome alone take ${needed}.`);
}

function around(data: unknown, source: true | string): Envelope {
  const operation = source === true ? "data" : source;
  return { schemaVersion: "0", operation, ok: true, data: data ?? null, error: null, warnings: [] } as Envelope;
}

/** Turns a client's result, any envelope, or plain data into bounded and labelled text for a language model. */
export function toEvidence(result: unknown, options: EvidenceOptions = {}): Evidence {
  checkOptions(options);
  const envelope = options.plain ? around(result, options.plain) : withoutRevealed(validated(result));
  const { text, cuts } = fitted(subjectOf(envelope, options), options);
  const { operation, schemaVersion, ok, error } = envelope;
  return { text, operation, schemaVersion, ok, error: error && { code: error.code, retryable: error.retryable }, cuts };
}
