// What a gateway serves, and to whom: the object behind gateway.yaml.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { failure } from "../../foundations/contract/failure.ts";
import { parseDuration, parseSize } from "../../foundations/contract/quantities.ts";
import { excerpt } from "../client/results.ts";
import type { PolicySettings } from "../gateway/policy.ts";

export interface ToolEntry {
  /** The tool's command line. */
  run: readonly string[];
  /** The folder that it works in. */
  cwd?: string | undefined;
  /** Names and globs of variables to pass on, besides those that it declares. */
  env?: readonly string[] | undefined;
}

export interface TokenEntry extends PolicySettings {
  /** The variable that holds the token. */
  env: string;
}

export interface GatewayConfig extends PolicySettings {
  tools?: readonly (readonly string[] | ToolEntry)[] | undefined;
  /** Offers `sobre exec` on this folder, as `shell.run`. */
  shell?: string | { root: string } | undefined;
  /** The folder that the tools work in, and that other relative paths start from. */
  cwd?: string | undefined;
  audit?: string | undefined;
  /** More files and folders to keep from every caller, as the audit log is. */
  hide?: readonly string[] | undefined;
  /** Named callers. Without them, `SOBRE_TOKEN` is the one token. */
  tokens?: Readonly<Record<string, TokenEntry>> | undefined;
  /** The names under which the gateway is reached, besides `localhost` and addresses. */
  hosts?: readonly string[] | undefined;
  /** The origins of other sites whose pages may call it. */
  origins?: readonly string[] | undefined;
  limits?: { body?: string | number; calls?: number; rate?: number; approvals?: number } | undefined;
  /** Times, such as `30s`. */
  patience?: string | undefined;
  callTimeout?: string | undefined;
  drain?: string | undefined;
  structured?: boolean | undefined;
  discovery?: "direct" | "search" | undefined;
  maxBytes?: string | number | undefined;
  keepPaths?: boolean | undefined;
}

const name = v.pipe(v.string("must be text"), v.minLength(1, "must not be empty"));
const listOf = <Item extends v.GenericSchema>(item: Item) => v.array(item, "must be a list, such as [a, b]");
const toggle = v.boolean("must be true or false");
const count = (least: number) =>
  v.pipe(
    v.number("must be a number"),
    v.integer("must be a whole number"),
    v.minValue(least, `must be ${least} or more`),
  );
const quantity = (parse: (text: string) => number | undefined, message: string) =>
  v.pipe(
    v.union([v.string(), v.number()], message),
    v.transform((text) => Math.ceil(parse(`${text}`) ?? 0)),
    v.minValue(1, message),
  );
const time = quantity(parseDuration, "must be a time such as 30s");
const size = quantity(parseSize, "must be a size such as 8KiB");

function mapOf<Entries extends v.ObjectEntries>(entries: Entries) {
  const keys = Object.keys(entries).join(", ");
  return v.strictObject(entries, ({ expected }) => {
    if (expected === "never") return `is not a known key. The keys here are ${keys}`;
    return expected === "Object" ? `must be a map with the keys ${keys}` : "is missing";
  });
}

/** A short form stands for a map, so that a mistake in the map is reported as such. */
const orShort = <Full extends v.GenericSchema>(isShort: (value: unknown) => boolean, key: string, full: Full) =>
  v.pipe(
    v.unknown(),
    v.transform((value) => (isShort(value) ? { [key]: value } : value)),
    full as v.GenericSchema<unknown, v.InferOutput<Full>>,
  );
const isText = (value: unknown): boolean => typeof value === "string";

const ALLOWANCE = mapOf({ operation: name, maxSteps: v.optional(count(0)), deletes: v.optional(toggle) });
const POLICY = {
  allow: v.optional(listOf(orShort(isText, "operation", ALLOWANCE))),
  deny: v.optional(listOf(name)),
  readOnly: v.optional(toggle),
  roots: v.optional(listOf(name)),
};
const word = v.string("must be text: put it in quotes");
const TOOL = mapOf({
  run: v.pipe(v.array(word, "must be a list of words, such as [node, tool.js]"), v.minLength(1, "must not be empty")),
  cwd: v.optional(name),
  env: v.optional(listOf(name)),
});
const tokenName = v.pipe(v.string(), v.regex(/^(?!stdio$)\w[\w-]{0,31}$/, "must be a short word, and not stdio"));
const host = v.pipe(name, v.regex(/^[^/*\s]+$/, "must be one name, such as tools.example.com"));
const origin = v.pipe(name, v.regex(/^[\w+.-]+:\/\/[^/*\s]+\/?$/, "must be one origin, such as https://example.com"));
const LIMITS = mapOf({
  body: v.optional(size, "16MiB"),
  calls: v.optional(count(1), 256),
  rate: v.optional(count(1), 20_000),
  approvals: v.optional(count(0), 100),
});

const CONFIG = mapOf({
  tools: v.optional(listOf(orShort((value) => Array.isArray(value) || isText(value), "run", TOOL)), []),
  shell: v.optional(orShort(isText, "root", mapOf({ root: name }))),
  cwd: v.optional(name, "."),
  ...POLICY,
  audit: v.optional(name),
  hide: v.optional(listOf(name), []),
  tokens: v.optional(
    v.pipe(
      v.record(tokenName, mapOf({ env: name, ...POLICY }), "must be a map of names"),
      v.minEntries(1, "must name a caller, or be left out"),
    ),
  ),
  hosts: v.optional(listOf(host), []),
  origins: v.optional(listOf(origin), []),
  limits: v.optional(LIMITS, {}),
  patience: v.optional(time),
  callTimeout: v.optional(time),
  drain: v.optional(time, "30s"),
  structured: v.optional(toggle),
  discovery: v.optional(v.picklist(["direct", "search"], "must be direct or search")),
  maxBytes: v.optional(size),
  keepPaths: v.optional(toggle),
});

/** A configuration with its defaults, and with its times and sizes as numbers. */
export interface Settings extends PolicySettings, Pick<GatewayConfig, "structured" | "discovery" | "keepPaths"> {
  tools: ToolEntry[];
  shell?: { root: string } | undefined;
  cwd: string;
  audit?: string | undefined;
  hide: string[];
  tokens?: Record<string, TokenEntry> | undefined;
  hosts: string[];
  origins: string[];
  limits: { body: number; calls: number; rate: number; approvals: number };
  patience?: number | undefined;
  callTimeout?: number | undefined;
  drain: number;
  maxBytes?: number | undefined;
}

export function folderAt(...parts: string[]): string {
  const folder = resolve(...parts);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  const named = parts.findLast((part) => part !== ".") ?? ".";
  throw failure("INVALID_ARGUMENTS", "There is no folder {folder}.", { values: { folder: excerpt(named) } });
}

export function readConfig(config: unknown): Settings {
  const { success, output, issues } = v.safeParse(CONFIG, config, { abortEarly: true });
  if (success && (output.tools.length > 0 || output.shell)) return output;
  const [issue] = issues ?? [];
  const problem = issue ? `${v.getDotPath(issue) ?? "it"} ${issue.message}` : "tools must name at least one tool";
  throw failure("INVALID_ARGUMENTS", "The gateway's configuration is wrong: {problem}.", { values: { problem } });
}
