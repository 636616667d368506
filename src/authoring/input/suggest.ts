import { distance } from "fastest-levenshtein";
import type { FailureOptions, MessageValues } from "../../foundations/contract/failure.ts";

export function nearest(name: string, candidates: readonly string[]): string | undefined {
  const typed = name.slice(0, 100).toLowerCase();
  const stem = typed.replace(/^-+/, "");
  const [best] = candidates
    .map((candidate) => {
      const begun = stem.length > 1 && candidate.replace(/^-+/, "").startsWith(stem);
      return {
        candidate,
        edits: Math.min(distance(typed, candidate.toLowerCase()), begun ? 2 : Number.POSITIVE_INFINITY),
      };
    })
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, stem.length / 3) && best.edits < Math.max(stem.length, 3)
    ? best.candidate
    : undefined;
}

/** The options of a failure whose message has a `{name}` place, with a hint if a valid name is close to it. */
export function didYouMean(name: string, candidates: readonly string[], values: MessageValues = {}): FailureOptions {
  const near = nearest(name, candidates);
  const shown = name.length > 100 ? `${name.slice(0, 100)}…` : name;
  if (near === undefined) return { values: { ...values, name: shown }, hint: "See --help." };
  return { values: { ...values, name: shown, near }, hint: "Did you mean {near}?" };
}
