import { type Failure, failure } from "../../foundations/contract/failure.ts";

let latest: { code: string | number } | undefined;

/**
 * Code written for a plain script reports a failure by setting `process.exitCode`. The result tells whether that has
 * happened since this call. Nothing shows which of several calls at once did it, so it fails them all, though not
 * the run that serves them.
 */
export function watchExitCode(ownsProcess: boolean): () => Failure | undefined {
  const before = ownsProcess ? undefined : process.exitCode;
  const latestBefore = latest;
  return () => {
    const code = process.exitCode;
    if (code && Number(code) !== 0 && code !== before) {
      latest = { code };
      process.exitCode = before ?? 0;
    } else if (!latest || latest === latestBefore || ownsProcess) return undefined;
    return failure("INTERNAL", "The command set process.exitCode to {code}.", { values: latest });
  };
}
