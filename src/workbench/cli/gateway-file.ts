import { createReadStream } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { GatewayConfig } from "../../composition/serve.ts";
import { parseYaml } from "../../foreign/description/yaml.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { isObject } from "../../foundations/schema/keywords.ts";

const MOST_BYTES = 1024 * 1024;
const LIKELY_CAUSES: [sign: RegExp, hint: string][] = [
  [/^\s*```/, "Remove the Markdown fence around it."],
  [/\u00a0/, "It holds a no-break space, where YAML needs an ordinary one."],
  [/[[,-] *\*/, 'Put a glob that starts with * in quotes: "*.apply".'],
];

/** Reads a gateway's YAML or JSON. Only `cwd` is relative to the file, since a host may start the gateway anywhere. */
export async function readGatewayFile(file: string): Promise<GatewayConfig> {
  const bytes = await buffer(createReadStream(file, { end: MOST_BYTES })).catch(({ code }) => {
    throw failure("INVALID_ARGUMENTS", "{file} cannot be read ({code}).", { values: { file, code } });
  });
  if (bytes.length > MOST_BYTES) throw failure("INPUT_TOO_LARGE", "{file} is larger than 1 MiB.", { values: { file } });
  const text = legacyHookDecode(bytes);
  const parsed = parseYaml(text);
  if (!("value" in parsed)) {
    throw failure("INVALID_ARGUMENTS", "{file} is not YAML: {reason} at line {line}.", {
      values: { file, ...parsed },
      hint: LIKELY_CAUSES.find(([sign]) => sign.test(text))?.[1],
    });
  }
  const config = parsed.value;
  if (isObject(config) && typeof config.cwd === "string") config.cwd = resolve(dirname(file), config.cwd);
  return config as GatewayConfig;
}
