// The flags that `TOOL --mcp` and `sobre mcp` share.
import { flagName } from "../../foundations/contract/flags.ts";
import { parseDuration, parseSize } from "../../foundations/contract/quantities.ts";
import { demand } from "./arguments.ts";
import type { ToolboxOptions } from "./toolbox.ts";

export interface ServerFlags {
  allow?: string[] | undefined;
  discovery?: string | undefined;
  maxBytes?: string | undefined;
  callTimeout?: string | undefined;
  keepPaths?: boolean | undefined;
}

export function settingsOf(flags: ServerFlags): ToolboxOptions & { timeoutMs: number | undefined } {
  const { allow, discovery, maxBytes, callTimeout, keepPaths } = flags;
  const timeoutMs = callTimeout === undefined ? undefined : parseDuration(callTimeout);
  demand(callTimeout === undefined || Boolean(timeoutMs), "--call-timeout", "a time such as 30s");
  demand(
    discovery === undefined || discovery === "direct" || discovery === "search",
    "--discovery",
    "direct or search",
  );
  return {
    allow,
    discovery,
    keepPaths,
    timeoutMs,
    maxBytes: maxBytes === undefined ? undefined : (parseSize(maxBytes) ?? 0),
  };
}

/** The same flags as words, for a host's configuration. */
export function wordsOf({ allow, discovery, maxBytes, callTimeout, keepPaths }: ServerFlags): string[] {
  const valued = Object.entries({ allow, discovery, maxBytes, callTimeout }).flatMap(([name, values]) =>
    [values ?? []].flat().flatMap((value) => [`--${flagName(name)}`, value]),
  );
  return keepPaths ? [...valued, "--keep-paths"] : valued;
}
