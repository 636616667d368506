import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { manifestProblem, readManifest } from "../../calling/client/manifest.ts";
import { refusalOf } from "../../calling/client/results.ts";
import { JsonError, parseJson } from "../../foundations/codec/parse.ts";
import type { Json } from "../../foundations/contract/envelope.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Context } from "../../index.ts";
import { LOCK_FORMAT } from "./lock-file.ts";

export const MANIFEST_ERRORS = {
  MANIFEST_NOT_FOUND: { exit: 3, retryable: false, summary: "The manifest file cannot be read" },
  INVALID_MANIFEST: { exit: 3, retryable: false, summary: "The file or the tool's answer is not a manifest" },
  DESCRIBE_FAILED: { exit: 3, retryable: false, summary: "The tool did not answer --describe" },
} as const;

type SourceContext = Pick<Context<keyof typeof MANIFEST_ERRORS>, "error" | "signal" | "env">;

export interface ManifestSource {
  /** A lock file, a bare manifest or a saved `--describe` envelope. */
  file?: string | undefined;
  /** The command line of a tool to ask, if there is no file. */
  command?: readonly string[] | undefined;
}

export async function loadManifest({ file, command }: ManifestSource, ctx: SourceContext): Promise<Manifest> {
  if (file !== undefined) return fromFile(file, ctx);
  if (command?.[0]) return fromTool(command, ctx);
  throw ctx.error("INVALID_ARGUMENTS", "Give a manifest file, or a tool's command line after --.");
}

/** For commands that would otherwise ignore one of the two. */
export function refuseTwoSources({ file, command = [] }: ManifestSource, ctx: SourceContext): void {
  if (file === undefined || command.length === 0) return;
  throw ctx.error("INVALID_ARGUMENTS", "Give either {file} or a tool's command line after --, not both.", {
    values: { file },
  });
}

async function fromTool(command: readonly string[], ctx: SourceContext): Promise<Manifest> {
  // A person who types a command line expects it to start as it would in their shell.
  const result = await readManifest(command, { env: ctx.env, signal: ctx.signal, retries: 0 });
  ctx.signal.throwIfAborted();
  if (result.ok) return result.data;
  const { code, message } = result.error;
  const refusal = refusalOf(result);
  if (refusal?.code === "INVALID_ARGUMENTS") throw refusal;
  throw ctx.error(
    code === "INVALID_MANIFEST" ? code : "DESCRIBE_FAILED",
    "{program} did not describe itself: {message}",
    {
      values: { program: command[0] ?? "", message },
      hint: "Run it with --describe --format json to see its answer.",
      details: { code },
    },
  );
}

async function readJson(file: string, ctx: SourceContext): Promise<Json> {
  const values = { file };
  // A stream, since the file may be a pipe such as <(git show main:tool.lock.json).
  const bytes = await buffer(createReadStream(file, { end: LIMITS.outputBytes, signal: ctx.signal })).catch((cause) => {
    ctx.signal.throwIfAborted();
    if (cause.code === "ENOENT") throw ctx.error("MANIFEST_NOT_FOUND", "There is no file {file}.", { values, cause });
    throw ctx.error("MANIFEST_NOT_FOUND", "{file} cannot be read ({code}).", {
      values: { file, code: cause.code },
      cause,
    });
  });
  if (bytes.length > LIMITS.outputBytes) {
    throw ctx.error("INPUT_TOO_LARGE", "{file} is larger than 64 MiB.", { values });
  }
  try {
    return parseJson(bytes, LIMITS.outputDepth);
  } catch (error) {
    throw error instanceof JsonError ? notManifest(file, error.message, ctx) : error;
  }
}

const notManifest = (file: string, problem: string, ctx: SourceContext): Error =>
  ctx.error("INVALID_MANIFEST", "{file} is not a manifest: {problem}", {
    values: { file, problem },
    hint: "Write one with: sobre lock -- COMMAND",
  });

async function fromFile(file: string, ctx: SourceContext): Promise<Manifest> {
  const saved = await readJson(file, ctx);
  if (!isObject(saved)) throw notManifest(file, "it does not hold a JSON object", ctx);
  const { lockFormat, ...rest }: Record<string, unknown> = saved;
  if (lockFormat !== undefined && lockFormat !== LOCK_FORMAT) {
    throw ctx.error("INVALID_MANIFEST", "{file} is in lock format {found}, and this version of Sobre reads {known}.", {
      values: { file, found: JSON.stringify(lockFormat).slice(0, 20), known: LOCK_FORMAT },
    });
  }
  if (rest.ok === false) throw notManifest(file, "it is the envelope of a run that failed", ctx);
  const manifest = rest.ok === true && "data" in rest ? rest.data : rest;
  const problem = manifestProblem(manifest);
  if (problem !== undefined) throw notManifest(file, problem, ctx);
  return manifest as Manifest;
}
