import type { Tool } from "ai";
import type { Approve, Connection } from "../client/types.ts";
import { Toolbox, type ToolboxOptions } from "./toolbox.ts";

export interface ToolsOptions extends ToolboxOptions {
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
  const toolbox = new Toolbox({ manifest: structuredClone(manifest), call }, options);
  return Object.fromEntries(
    toolbox.definitions.map(({ name, description, inputSchema }): [string, Tool<unknown, string>] => [
      name,
      {
        description,
        inputSchema: jsonSchema(inputSchema as never),
        async execute(input, { abortSignal }) {
          const reply = await toolbox.call(name, input, { signal: abortSignal, approve: options.approve });
          return reply?.text as string;
        },
      },
    ]),
  );
}
