// A gateway from its configuration, with each way of reaching it.
import { resolve } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import type { Stdio } from "../agents/mcp-stdio.ts";
import { authored } from "../agents/text.ts";
import { Toolbox } from "../agents/toolbox.ts";
import { refused } from "../client/results.ts";
import { Gateway } from "../gateway/gateway.ts";
import type { JobStore } from "../gateway/job.ts";
import { fetchHandler, type Handler, type Listener, listen } from "./adapters.ts";
import { callerOf } from "./callers.ts";
import { type GatewayConfig, readConfig, type TokenEntry } from "./config.ts";
import { Door } from "./door.ts";
import { respond } from "./http.ts";
import { openTools } from "./open-tools.ts";
import { Routes } from "./routes.ts";

const NAME = "sobre";

export interface GatewayOptions {
  /** The path under which `fetch` is mounted, such as `/tools`. */
  basePath?: string | undefined;
  /** Takes the tools' stderr and the gateway's warnings. They go to stderr unless it is given. */
  log?: ((line: string) => void) | undefined;
  /** The file that the configuration was read from, which is then kept from callers. */
  configFile?: string | undefined;
  /** Gives up starting. */
  signal?: AbortSignal | undefined;
}

export interface GatewayServer {
  readonly manifests: Manifest[];
  /** Answers MCP and plain HTTP, for a server of your own. */
  fetch(request: Request): Promise<Response>;
  /** Serves HTTP on an address such as `127.0.0.1:8080`, and gives its URL. */
  listen(address: string): Promise<string>;
  /** Serves MCP on stdio, until the host leaves. */
  serveStdio(stdio: Stdio): Promise<void>;
  /** Takes no more calls, and gives the running ones `drain` to end, or until `cutOff` aborts if that is given. */
  close(cutOff?: AbortSignal): Promise<void>;
  readonly drainMs: number;
}

function addressOf(address: string): { host: string; port: number } {
  const [, name, bracketed, port] = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d{1,5})$/i.exec(address) ?? [];
  if (port !== undefined && Number(port) < 2 ** 16) return { host: (name ?? bracketed) as string, port: Number(port) };
  throw failure("INVALID_ARGUMENTS", "The address must be a host and a port, such as 127.0.0.1:8080.");
}

export async function openGateway(
  config: GatewayConfig,
  options: GatewayOptions,
  store: JobStore,
): Promise<GatewayServer> {
  const { basePath = "", log = (line) => void process.stderr.write(`${line}\n`) } = options;
  const { version } = packageJson;
  const settings = readConfig(config);
  const { limits, patience: patienceMs, tokens, hosts, origins } = settings;
  const audit = settings.audit && resolve(settings.cwd, settings.audit);
  const { backends, ownFiles } = await openTools(settings, log, options);
  const listeners: Listener[] = [];
  const sessions: { close(): Promise<void> }[] = [];

  let gateway: Gateway;
  let local: Toolbox;
  let remote: { name: string; env: string; holder: Routes }[];
  try {
    gateway = new Gateway(backends, { store, limits, audit, ownFiles, patienceMs, log });
    const toolboxOf = (name: string, own?: TokenEntry): Toolbox =>
      new Toolbox(NAME, gateway.openDesk(callerOf(name, settings, own)), settings);
    local = toolboxOf("stdio");
    const base = basePath.replace(/\/$/, "");
    remote = Object.entries<TokenEntry | undefined>(tokens ?? { default: undefined }).map(([name, own]) => {
      const holder = new Routes({ toolbox: toolboxOf(name, own), version, base, bodyBytes: limits.body, log });
      return { name, env: own?.env ?? "SOBRE_TOKEN", holder };
    });
  } catch (error) {
    await Promise.all(backends.map((backend) => backend.close()));
    throw error;
  }
  gateway.watchJobs();

  function handlerFor(names: readonly string[]): Handler {
    const door = new Door(remote, names, origins, gateway.audit);
    return async (request) => {
      try {
        return await door.admit(request).answer(request);
      } catch (error) {
        if (error instanceof Failure) return respond(refused(error, NAME));
        log(`error: INTERNAL: ${authored(String(error), 500)}`);
        return respond(refused(failure("INTERNAL", "The gateway failed unexpectedly."), NAME));
      }
    };
  }

  let mounted: GatewayServer["fetch"] | undefined;
  return {
    manifests: backends.map(({ manifest }) => manifest),
    drainMs: settings.drain,
    async fetch(request) {
      mounted ??= fetchHandler(handlerFor(hosts));
      return mounted(request);
    },
    async listen(address) {
      const { host, port } = addressOf(address);
      const listener = await listen(handlerFor([...hosts, host]), host, port);
      listeners.push(listener);
      return listener.url;
    },
    async serveStdio(stdio) {
      const session = (await import("../agents/mcp-stdio.ts")).serveOnStdio({ toolbox: local, version, log }, stdio);
      sessions.push(session);
      await session.left;
    },
    async close(cutOff = AbortSignal.timeout(settings.drain)) {
      for (const listener of listeners) listener.stop();
      await gateway.close(cutOff);
      await Promise.all([...listeners, ...sessions].map((one) => one.close()));
    },
  };
}
