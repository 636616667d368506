import { inspect } from "node:util";
import { encodeJson } from "../../foundations/codec/writer.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { Secrets } from "../../foundations/secrets/secrets.ts";
import { likelySecretsOf } from "../../foundations/secrets/variables.ts";
import { toFailure } from "../run/failures.ts";
import type { RunOptions } from "../run/options.ts";
import { writeFully } from "./descriptors.ts";
import { claimOutput } from "./early-output.ts";

/** No command has been declared yet, so the names of variables are the only sign of which ones are secret. */
function likelySecrets(): Secrets {
  const secrets = new Secrets();
  for (const [name, value = ""] of Object.entries(process.env)) secrets.add(likelySecretsOf(name, value));
  return secrets;
}

/** Ends the process with an envelope for something that was thrown before `main()`. */
export function answerEarlyThrow(thrown: unknown, { format, quiet, debug }: RunOptions): never {
  const { redact } = likelySecrets();
  const say = (text: string): void => writeFully(2, redact(text));
  // The tool's name is not known yet, so the name of its file is used.
  const operation = /([^\\/.\s]+)[^\\/]*$/.exec(process.argv[1] ?? "")?.[1] ?? "tool";
  const head = { schemaVersion: "1", operation };
  const error = { code: "INTERNAL", message: redact(toFailure(thrown, redact).message), retryable: false };
  const result = { ...head, ok: false, data: null, error, warnings: [] };
  const events = [
    { type: "started", ...head },
    { type: "failed", result },
  ];
  try {
    claimOutput((_, chunk) => quiet || say(chunk.toString()));
    if (debug) say(`${inspect(thrown)}\n`);
    for (const line of format === "ndjson" ? events : [result]) writeFully(1, `${encodeJson(line)}\n`);
  } finally {
    process.exit(EXIT.failed);
  }
}
