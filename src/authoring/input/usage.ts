import { type Failure, failure, type MessageValues } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";

export function usageError(message: string, values: MessageValues, hint?: string): Failure {
  return failure("INVALID_ARGUMENTS", message, { values, hint });
}

/** A usage error about a `{name}` that is not among the candidates. */
export async function unknownName(
  message: string,
  name: string,
  candidates: readonly string[],
  values?: MessageValues,
): Promise<Failure> {
  const { didYouMean } = await import("./suggest.ts");
  return failure("INVALID_ARGUMENTS", message, didYouMean(name, candidates, values));
}

export const givenTwice = (label: string): Failure =>
  usageError("{flag} is given more than once, with different values.", { flag: label });

/** What a message calls an input. */
export function labelOf(command: Pick<CommandManifest, "positional">, flag: Flag): string {
  if (flag.schema["x-secret"]) return `--${flag.name}-file`;
  return command.positional.includes(flag.property) ? `<${flag.name}>` : `--${flag.name}`;
}
