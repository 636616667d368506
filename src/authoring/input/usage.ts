import { type Failure, failure, type MessageValues } from "../../foundations/contract/failure.ts";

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
