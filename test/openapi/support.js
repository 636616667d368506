import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "sobre/testing";
import { wrap } from "sobre/wrap";
import { scratch } from "../support/process.js";

export { serve } from "../http/support.js";

export const string = { type: "string" };
export const integer = { type: "integer" };
export const object = (properties, required) => ({ type: "object", properties, required });
export const json = (schema) => ({ content: { "application/json": { schema } } });
export const answers = (schema) => ({ responses: { 200: json(schema) } });
export const inQuery = (name, schema = string, rest = {}) => ({ name, in: "query", schema, ...rest });

export const described = (paths, rest = {}) => ({
  openapi: "3.0.3",
  info: { title: "Shop API", version: "1.0.0" },
  paths,
  ...rest,
});

/** Gives a function that runs a command line of the description's tool, and gives its envelope with its exit code. */
export async function wrapped(t, description, server, options) {
  const tool = await wrap(description, options);
  const [config, state] = [scratch(t), scratch(t)];
  async function call(args, { env, ...rest } = {}) {
    const result = await runTool(tool, [...(Array.isArray(args) ? args : args.split(" ")), "--json"], {
      state,
      env: { XDG_CONFIG_HOME: config, ...(server && { SHOP_SERVER: server.url }), ...env },
      ...rest,
    });
    return { ...result, ...result.envelope, codes: result.envelope.warnings.map((warning) => warning.split(":")[0]) };
  }
  const commands = async () => {
    const own = (await tool.manifest()).commands.filter(({ path }) => !["auth", "operations"].includes(path[0]));
    return Object.fromEntries(own.map((command) => [command.path.join(" "), command]));
  };
  /** Every byte of the tool's state, as text. */
  function stored() {
    const files = readdirSync(state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    return files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  }
  return Object.assign(call, { commands, stored });
}
