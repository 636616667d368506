// The flags that `TOOL --mcp` and `sobre mcp` share.
import { flagName } from "../../foundations/contract/flags.ts";
import { parseDuration } from "../../foundations/contract/quantities.ts";
import { demand } from "./demand.ts";

export interface ServerFlags {
  allow?: string[] | undefined;
  deny?: string[] | undefined;
  readOnly?: boolean | undefined;
  root?: string[] | undefined;
  env?: string[] | undefined;
  audit?: string | undefined;
  structured?: boolean | undefined;
  discovery?: string | undefined;
  maxBytes?: string | undefined;
  callTimeout?: string | undefined;
  patience?: string | undefined;
  keepPaths?: boolean | undefined;
}

export function timeIn(flag: string, text: string | undefined): number | undefined {
  const ms = text === undefined ? undefined : parseDuration(text);
  demand(text === undefined || Boolean(ms), flag, "a time such as 30s");
  return ms && Math.ceil(ms);
}

/** The same flags as words, for a host's configuration. */
export function wordsOf(flags: ServerFlags): string[] {
  return Object.entries(flags).flatMap(([name, values]) =>
    [values || []].flat().flatMap((value) => [`--${flagName(name)}`, ...(value === true ? [] : [value])]),
  );
}
