import type { Envelope } from "../../foundations/contract/envelope.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { Chunks } from "../../foundations/process/bytes.ts";
import { refusal } from "./errors.ts";
import type { Exchange } from "./exchange.ts";
import { excerpt, printable } from "./results.ts";
import { envelopeShape } from "./shapes.ts";
import type { Result } from "./types.ts";
import { judge, tooMuchOutput, unreadable } from "./verdict.ts";

function readEnvelope(bytes: Buffer, { exit, request }: Exchange): Envelope {
  if (bytes.length === 0) {
    const values = { exitCode: exit?.exitCode ?? "" };
    throw refusal("CONTRACT_VIOLATION", "The tool exited {exitCode} without writing an envelope.", { values });
  }
  let value: unknown;
  try {
    value = request.output.parse(bytes);
  } catch (error) {
    throw unreadable(error, bytes);
  }
  const problem = envelopeShape(value);
  if (!problem) return value as Envelope;
  const values = { problem: printable(problem), text: excerpt(bytes) };
  throw refusal("CONTRACT_VIOLATION", "stdout is not an envelope ({problem}): {text}", { values });
}

/** Runs a tool with `--format json`. */
export async function readDocument(exchange: Exchange): Promise<Result> {
  const { maxBytes } = exchange.request.settings;
  // The line ending is not part of the document that the contract caps.
  const room = maxBytes ?? LIMITS.outputBytes + 2;
  const stdout = new Chunks();
  await exchange.run("json", {
    onStdout(chunk) {
      if (stdout.length + chunk.length > room) throw tooMuchOutput(maxBytes ?? LIMITS.outputBytes);
      stdout.push(chunk);
    },
    isComplete() {
      const bytes = stdout.take();
      stdout.push(bytes);
      try {
        return Boolean(readEnvelope(bytes, exchange));
      } catch {
        return false;
      }
    },
  });
  return judge(exchange, () => readEnvelope(stdout.take(), exchange));
}
