import type { Tool } from "ai";
import { REACH } from "../../foundations/contract/reach.ts";
import { defaultsOf } from "../client/connect.ts";
import type { Approve, Connection } from "../client/types.ts";
import type { Backend } from "../gateway/backend.ts";
import { Gateway } from "../gateway/gateway.ts";
import type { Person } from "../gateway/order.ts";
import type { PolicySettings } from "../gateway/policy.ts";
import { Roots } from "../gateway/roots.ts";
import { Toolbox, type ToolboxOptions } from "./toolbox.ts";

export interface ToolsOptions extends Omit<ToolboxOptions, "structured">, PolicySettings {
  /** Decides on each plan, in place of the connection's own `approve`. With neither, effects are only planned. */
  approve?: Approve | undefined;
}

async function loadSdk(): Promise<typeof import("ai")> {
  try {
    return await import("ai");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new Error("sobre/ai needs the AI SDK. Install it with: npm install ai (or ai@6 on Node.js 20)", { cause });
  }
}

/** The commands of a connected tool as AI SDK tools, each of which answers with evidence. */
export async function toTools(
  connection: Pick<Connection<object>, "manifest" | "error" | "call">,
  options: ToolsOptions = {},
): Promise<Record<string, Tool<unknown, string>>> {
  const { manifest, error, call } = connection;
  if (!manifest) throw new Error(`The tool is not connected: ${error?.code}: ${error?.message}`);
  const { jsonSchema } = await loadSdk();
  const { approve = defaultsOf(connection).approve, allow, deny, readOnly, roots } = options;
  const env =
    roots && manifest.env?.includes(REACH.roots)
      ? { [REACH.roots]: JSON.stringify(new Roots(roots).folders) }
      : undefined;
  const backend: Backend = {
    manifest: structuredClone(manifest),
    send: (path, input, options) => call(path, input, { ...options, env }),
    folder: defaultsOf(connection).cwd ?? process.cwd(),
    identity: manifest.name,
    async close() {},
  };
  // The SDK waits for a tool as long as it takes.
  const gateway = new Gateway([backend], { patienceMs: Number.POSITIVE_INFINITY });
  const toolbox = new Toolbox(
    manifest.name,
    gateway.openDesk({ name: "model", allow, deny, readOnly, roots }),
    options,
  );
  const person: Person | undefined = approve && { ask: async (request) => (await approve(request)) === true };
  return Object.fromEntries(
    toolbox.definitions.map(({ name, description, inputSchema }): [string, Tool<unknown, string>] => [
      name,
      {
        description,
        inputSchema: jsonSchema(inputSchema as never),
        async execute(input, { abortSignal }) {
          const reply = await toolbox.call(name, input, { signal: abortSignal, person });
          return reply?.text as string;
        },
      },
    ]),
  );
}
