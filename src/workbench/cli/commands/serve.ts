import { once } from "node:events";
import { resolve } from "node:path";
import * as v from "valibot";
import { adviceFor, HOST_NAMES, type HostConfig, hostConfig } from "../../../calling/agents/hosts.ts";
import { CLIENT_ERRORS } from "../../../calling/client/errors.ts";
import { DESCRIBE_FAILED } from "../../../calling/gateway/open-tool.ts";
import { createGateway, type GatewayServer } from "../../../composition/serve.ts";
import { described } from "../../../foundations/codec/described.ts";
import { type Command, type RawContext, raw } from "../../../index.ts";
import { hostConfigOutput } from "../host-config-output.ts";

const input = v.object({
  file: described(v.string(), "The gateway's configuration, in YAML or JSON"),
  http: v.optional(described(v.string(), "Serve HTTP on this address, such as 127.0.0.1:8080, in place of stdio")),
  printConfig: v.optional(described(v.picklist(HOST_NAMES), "Show the configuration for this host, and serve nothing")),
});

/** A first signal drains the gateway, and a second cuts that short. A host that leaves lets its effects finish. */
async function serve(gateway: GatewayServer, address: string | undefined, ctx: RawContext): Promise<void> {
  const [stopping, cutOff] = [new AbortController(), new AbortController()];
  const stdio = ctx.takeOver({
    onSignal() {
      stopping.abort();
      setTimeout(() => cutOff.abort(), gateway.drainMs);
    },
  });
  ctx.signal.addEventListener("abort", () => cutOff.abort());
  const stopped = Promise.race([stopping, cutOff].map(({ signal }) => once(signal, "abort")));
  try {
    if (address === undefined) return void (await Promise.race([gateway.serveStdio(stdio), stopped]));
    ctx.log(`Listening on ${await gateway.listen(address)}`);
    await stopped;
  } finally {
    await gateway.close(cutOff.signal);
  }
}

async function run(
  { file, http, printConfig }: v.InferOutput<typeof input>,
  ctx: RawContext,
): Promise<HostConfig | null> {
  if (!printConfig && ctx.format !== "text") {
    throw ctx.error("INVALID_ARGUMENTS", "The server has its own protocol, and takes no --format.");
  }
  const config = await (await import("../gateway-file.ts")).readGatewayFile(file);
  const gateway = await createGateway(config, { configFile: file, log: ctx.log, signal: ctx.signal });
  if (!printConfig) return serve(gateway, http, ctx).then(() => null);

  await gateway.close();
  if (config.cwd === undefined) ctx.warn("NO_CWD", "A host may start the gateway in any folder. Set cwd in the file.");
  const forHost = hostConfig(printConfig, "sobre", gateway.manifests, ["serve", resolve(file)]);
  if (ctx.format === "text") ctx.log(adviceFor(forHost));
  return forHost;
}

const command: Command = raw({
  summary: "Serve several tools behind one policy, one approval queue and one audit log",
  description: "It speaks MCP on stdio. With --http it serves MCP and plain HTTP to callers that send a token.",
  input,
  positional: ["file"],
  flags: { file: { path: true }, printConfig: { conflicts: ["http"] } },
  output: hostConfigOutput,
  errors: { DESCRIBE_FAILED, AUDIT_FAILED: CLIENT_ERRORS.AUDIT_FAILED },
  examples: [{ args: ["gateway.yaml", "--print-config", "cursor"], summary: "Show Cursor's configuration" }],
  text: ({ snippet }, view) => view.lines(snippet).join("\n"),
  run,
});

export default command;
