import * as v from "valibot";
import { flagValue, withFlags } from "../../../calling/client/argv.ts";
import { CLIENT_ERRORS } from "../../../calling/client/errors.ts";
import { makeRequest, operationOf, type ToolRequest } from "../../../calling/client/request.ts";
import { refusalOf, refused } from "../../../calling/client/results.ts";
import { runRequest, streamRequest } from "../../../calling/client/run.ts";
import type { Result, RunOptions } from "../../../calling/client/types.ts";
import { described } from "../../../foundations/codec/described.ts";
import { Failure, failure } from "../../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { hasSecretName } from "../../../foundations/secrets/variables.ts";
import { type Command, type RawContext, raw } from "../../../index.ts";
import { LEAST_EVIDENCE_BYTES, relayEvidence } from "../evidence-relay.ts";
import { expectationsOf } from "../expectations.ts";
import { requiredCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS } from "../manifest-source.ts";
import { COMMAND_FAILED, relayRaw, runRaw } from "../raw-run.ts";
import { StderrRelay } from "../stderr-relay.ts";

/** The client's own deadline is a little later, so that `--timeout` is what reports it. */
const DEADLINE_MARGIN_MS = 1000;

const count = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));

const input = v.object({
  command: requiredCommandLine,
  manifest: v.optional(described(v.string(), "A lock file or a manifest, whose schemas the answer is held to")),
  raw: v.optional(described(v.boolean(), "Run any program, and give its exit code and output"), false),
  evidence: v.optional(described(v.boolean(), "Give bounded, labelled text for a language model"), false),
  pick: v.optional(described(v.string(), "The fields that the evidence keeps, such as a,b.c")),
  maxBytes: v.optional(described(count(LEAST_EVIDENCE_BYTES), "The size of the evidence; 8192 unless given")),
  env: v.optional(described(v.array(v.string()), "The name of a variable to pass on to the tool"), []),
  retries: v.optional(described(count(0), "How many more attempts a retryable failure gets"), 2),
  audit: v.optional(described(v.string(), "A JSON Lines file in which to record the call")),
});

type Input = v.InferOutput<typeof input>;

async function clientOptions(
  given: Input,
  ctx: RawContext<"MANIFEST_NOT_FOUND" | "INVALID_MANIFEST">,
): Promise<RunOptions> {
  const assigned = given.env.find((name) => name.includes("="));
  if (assigned !== undefined) {
    throw failure("INVALID_ARGUMENTS", "--env takes the name of a variable, not its value.", {
      hint: "Set the variable first, and pass --env {name}.",
      values: { name: assigned.split("=")[0] ?? "" },
    });
  }
  const manifest = given.manifest === undefined ? undefined : await loadManifest({ file: given.manifest }, ctx);
  const { variables = [], ...expected } = manifest ? expectationsOf(given.command, manifest) : {};
  const readsStdin = given.command.some((word) => /^(?:--[^=]+=)?-$/.test(word));
  return {
    ...expected,
    env: Object.fromEntries([...variables, ...given.env].map((name) => [name, ctx.env[name]])),
    stdin: readsStdin ? await ctx.readStdin() : undefined,
    signal: ctx.signal,
    timeout: Math.max(0, (ctx.deadline ?? Number.POSITIVE_INFINITY) - Date.now()) + DEADLINE_MARGIN_MS,
    retries: given.retries,
    audit: given.audit,
  };
}

/** Passes the tool's events on. A field that an event may lack when it is read, but must have when written, is added. */
async function relayEvents(request: ToolRequest, ctx: RawContext): Promise<Result> {
  const job = streamRequest(request);
  for await (const event of job) {
    if (event.type === "started") {
      const { schemaVersion = "1", operation = operationOf(request) } = event;
      ctx.forward({ ...event, schemaVersion, operation } as typeof event);
    } else if (event.type === "warning") {
      ctx.forward({ ...event, message: event.message ?? event.code } as typeof event);
    } else if (event.type !== "stderr") ctx.forward(event);
  }
  return job.result;
}

/** `--max-output` goes to the tool, which alone can shorten the report of an effect, and is then enforced. */
function capped(command: string[], options: RunOptions, { format, maxOutput }: RawContext): ToolRequest {
  if (maxOutput === undefined) return makeRequest(command, options);
  const argv = withFlags(command, { "max-output": flagValue(command, "max-output") === undefined && `${maxOutput}` });
  const room = maxOutput + "\r\n".length;
  return makeRequest(argv, { ...options, ...(format === "ndjson" ? { maxLineBytes: room } : { maxBytes: room }) });
}

function relayResult(result: Result, ctx: RawContext): void {
  const { exitCode, stderr: _, ...envelope } = result;
  const refusal = refusalOf(result);
  if (!refusal) {
    ctx.relay(envelope, exitCode);
    return;
  }
  // Even when the answer is lost, these say what may have been done and how to find out.
  ctx.mayHaveApplied({ operationId: result.meta?.operationId, data: result.data });
  // In a tool's envelope that code means exit 3, "nothing changed", which cannot be promised after the run.
  throw refusal.code === "UNSUPPORTED_SCHEMA_VERSION"
    ? failure("INVALID_OUTPUT", refusal.template, refusal.options)
    : refusal;
}

const { START_FAILED, AUDIT_FAILED, CONTRACT_VIOLATION, INCOMPLETE_STREAM } = CLIENT_ERRORS;
const { MANIFEST_NOT_FOUND, INVALID_MANIFEST } = MANIFEST_ERRORS;

const command: Command = raw({
  summary: "Run a tool and validate its answer",
  description:
    "Gives the tool's own envelope or events and exits as it did, or fails with the rule that it broke. " +
    "The tool gets a minimal environment. It does whatever its command line says: nothing is planned or approved.",
  input,
  positional: ["command"],
  flags: {
    manifest: { path: true },
    audit: { path: true },
    raw: { conflicts: ["manifest", "audit", "retries"] },
    pick: { needs: ["evidence"] },
    maxBytes: { needs: ["evidence"] },
  },
  output: v.unknown(),
  item: v.unknown(),
  errors: {
    START_FAILED,
    AUDIT_FAILED,
    CONTRACT_VIOLATION,
    INCOMPLETE_STREAM,
    MANIFEST_NOT_FOUND,
    INVALID_MANIFEST,
    COMMAND_FAILED,
  },
  timeout: "60s",
  examples: [
    { args: ["--", "sh", "count.sh"], summary: "Check one answer" },
    { args: ["--evidence", "--pick", "files", "--", "sh", "count.sh"] },
  ],
  async run(given, ctx) {
    if (!given.command[0]) throw failure("INVALID_ARGUMENTS", "Give a tool's command line after --.");
    const options = await clientOptions(given, ctx);
    const pick = given.pick?.split(",").map((field) => field.trim());
    if (given.raw) {
      const result = await runRaw(given.command, options, given.evidence ? undefined : ctx.maxOutput);
      if (!given.evidence) return relayRaw(result, ctx);
      const secrets = given.env.flatMap((name) => (hasSecretName(name) && ctx.env[name]) || []);
      return relayEvidence(result, { pick, maxBytes: given.maxBytes, keepEnds: true, secrets }, ctx);
    }
    if (given.evidence) {
      // stderr is left out: a model that runs this reads both channels, and only stdout is bounded and labelled.
      const result = await runRequest(makeRequest(given.command, options));
      // The client calls every abort a cancellation, but the evidence must tell a deadline from Ctrl-C.
      const { reason } = ctx.signal;
      const answer = reason instanceof Failure ? refused(reason, result.operation, result) : result;
      return relayEvidence(answer, { pick, maxBytes: given.maxBytes, schema: options.output as JsonSchema }, ctx);
    }
    const stderr = new StderrRelay(ctx.log, ctx.oneReader && ctx.format !== "text");
    const request = capped(given.command, { ...options, onStderr: (line) => stderr.push(line) }, ctx);
    const result = await (ctx.format === "ndjson" ? relayEvents(request, ctx) : runRequest(request));
    stderr.end(result.error);
    return relayResult(result, ctx);
  },
});

export default command;
