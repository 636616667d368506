// `sobre run --raw`: any program's exit code and output, as an envelope.
import { minimalEnvironment } from "../../calling/client/environment.ts";
import { refusal } from "../../calling/client/errors.ts";
import { refused } from "../../calling/client/results.ts";
import type { Result, RunOptions } from "../../calling/client/types.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { visibleLines } from "../../foundations/display/visible.ts";
import { Excerpt } from "../../foundations/process/excerpt.ts";
import { follow } from "../../foundations/process/follow.ts";
import type { RawContext } from "../../index.ts";

export const COMMAND_FAILED = {
  exit: 4,
  retryable: false,
  report: true,
  summary: "With --raw, the program's exit code was not 0",
} as const;

const MOST_BYTES = 4 * 2 ** 20;
/** Two channels share `--max-output`, and JSON spells a control character in six bytes. */
const SHARE = 2 * 6;
/** Room for the rest of the envelope. */
const FRAME_BYTES = 768;

interface RawData {
  /** `null` if the program was stopped. */
  exitCode: number | null;
  stdoutBytes: number;
  stderrBytes: number;
  stdout: string;
  stderr: string;
}

export type RawResult = Result & { data: RawData };

function failureOf(error: unknown, program: string): Failure {
  if (error instanceof Failure) return error;
  const { code: reason = "", syscall } = error as NodeJS.ErrnoException;
  if (!syscall?.startsWith("spawn")) throw error;
  const options = { values: { program, reason } };
  if (reason === "ENOENT") return refusal("START_FAILED", "The program {program} was not found.", options);
  return refusal("START_FAILED", "The program {program} could not be started: {reason}.", options);
}

export async function runRaw(command: string[], options: RunOptions, maxOutput = Infinity): Promise<RawResult> {
  const [program = ""] = command;
  const room = Math.max(2, Math.min(MOST_BYTES, 2 * Math.floor((maxOutput - FRAME_BYTES) / SHARE / 2)));
  const output = { stdout: new Excerpt(room), stderr: new Excerpt(room) };
  const ending = await follow(command, {
    env: minimalEnvironment([], options.env),
    input: options.stdin,
    signal: options.signal,
    onOutput: (chunk, channel) => output[channel].push(chunk),
  }).catch((error) => failureOf(error, program));

  const exitCode = typeof ending === "number" ? ending : null;
  const sizes = { stdoutBytes: output.stdout.total, stderrBytes: output.stderr.total };
  const data = { exitCode, ...sizes, stdout: output.stdout.text(), stderr: output.stderr.text() };
  const warnings = (["stdout", "stderr"] as const).flatMap((channel) => [
    ...(output[channel].total > room ? [`OUTPUT_CUT: ${channel} had ${output[channel].total} bytes.`] : []),
    ...(data[channel].includes("\ufffd")
      ? [`NOT_UTF8: U+FFFD in ${channel} may stand for bytes that are not text.`]
      : []),
  ]);
  const answer = { schemaVersion: "1", operation: "sobre.run", ok: true, data, error: null, warnings, exitCode: 0 };
  if (ending === 0) return answer as RawResult;
  const values = { program, exitCode: exitCode ?? "" };
  const failed = new Failure("COMMAND_FAILED", COMMAND_FAILED, "{program} exited with {exitCode}.", { values });
  return { ...refused(ending instanceof Failure ? ending : failed, "sobre.run"), data, warnings } as RawResult;
}

/** In text mode a person sees the output itself, with its control characters spelled out. */
export function relayRaw({ exitCode, stderr: _, ...envelope }: RawResult, ctx: RawContext): void {
  const { data } = envelope;
  if (ctx.format === "text") {
    const { stdout, stderr } = ctx.takeOver();
    stdout.write(visibleLines(data.stdout));
    stderr.write(visibleLines(data.stderr));
  }
  const hasData = ctx.format !== "text" && data.exitCode !== null;
  ctx.relay({ ...envelope, data: hasData ? data : null } as never, exitCode);
}
