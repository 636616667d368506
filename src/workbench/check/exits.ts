import { failure } from "../../foundations/contract/failure.ts";

/** Reads `--exit`: what the caller says that a foreign tool's exit codes mean. */
export function exitMeanings(settings: readonly string[]): Map<number, string> {
  return new Map(
    settings
      .flatMap((list) => list.split(","))
      .map((setting) => {
        const [, code, meaning] = /^(\d{1,3})=(ok|retryable|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)$/.exec(setting) ?? [];
        if (meaning && Number(code) > 0 && Number(code) < 256) return [Number(code), meaning];
        throw failure("INVALID_ARGUMENTS", "--exit cannot read {setting}.", {
          values: { setting },
          hint: "Give a code from 1 to 255 and its meaning, as in 1=ok, 75=retryable or 3=NOT_FOUND.",
        });
      }),
  );
}
