import { Cli } from "incur";
import { groups } from "./commands.js";

const cli = Cli.create("repo", { version: "1.0.0", mcp: { tools: { discovery: process.env.DISCOVERY } } });
for (const [name, commands] of Object.entries(groups)) {
  const group = Cli.create(name);
  for (const [word, { summary, input, output, run }] of Object.entries(commands)) {
    const mcp = { annotations: { readOnlyHint: true } };
    group.command(word, { description: summary, options: input, output, mcp, run: ({ options }) => run(options) });
  }
  cli.command(group);
}
if (process.argv.includes("--http")) {
  const { serve } = await import("@hono/node-server");
  serve({ fetch: cli.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    console.error(`Listening on http://127.0.0.1:${port}`),
  );
} else await cli.serve();
