import type { JsonSchema } from "../../contract/manifest.ts";

export type Role = "input" | "output";

export interface Conversion {
  json: JsonSchema;
  /** The JSON Schema says all that the library would check or change, so the library need not run. In doubt, false. */
  exact: boolean;
}

export const TARGET = "draft-2020-12";

/** A keyword that holds the place of a type that JSON lacks, until a walk that knows the field's path reports it. */
export const UNREPRESENTABLE = "x-unrepresentable";

export const unrepresentable = (type: string): JsonSchema => ({ [UNREPRESENTABLE]: `of type ${type}` });

/** Whether a regular expression accepts the same strings as its source does in JSON Schema's Unicode mode. */
export function isPortable({ flags, source }: RegExp): boolean {
  return (
    flags === "u" || (flags === "" && !/\[\^|\\[BDPSWpu]|[^ -~]/.test(source) && !/\./.test(source.replace(/\\./g, "")))
  );
}

/** Whether dropping the flags would make the published pattern refuse what the author's accepts. */
export const hasLooseningFlags = ({ flags }: RegExp): boolean => /[imsv]/.test(flags);
