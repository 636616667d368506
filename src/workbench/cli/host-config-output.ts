import * as v from "valibot";
import type { HostConfig } from "../../calling/agents/hosts.ts";
import { described } from "../../foundations/codec/described.ts";

/** What `--print-config` gives. A server that has served gives null. */
export const hostConfigOutput: v.GenericSchema<HostConfig | null> = v.nullable(
  v.object({
    file: v.string(),
    snippet: described(v.string(), "Its paths are absolute, because hosts start servers from anywhere"),
    env: v.array(v.string()),
  }),
);
