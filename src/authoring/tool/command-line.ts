import { failure } from "../../foundations/contract/failure.ts";
import { parseArguments } from "../input/arguments.ts";
import { glance } from "../input/glance.ts";
import { route } from "../input/route.ts";
import { adopt, execute, noteSecretVariables } from "./execute.ts";
import type { Host } from "./host.ts";
import { describeCommand } from "./manifest.ts";
import { Run } from "./run.ts";
import type { ToolSettings } from "./tool.ts";
import { loadTranslator } from "./translate.ts";

async function dispatch(run: Run, argv: readonly string[], has: (flag: string) => boolean): Promise<unknown> {
  noteSecretVariables(run, run.tool.root);
  run.translate = await loadTranslator(run.tool.translations, run.options, run.host.env);
  if (has("mcp")) return (await import("./about.ts")).serveMcp(run, argv);
  if (run.options.format === "text") {
    const { screenFor, textRenderer } = await import("../output/text-renderer.ts");
    run.screen = screenFor(run);
    run.renderer = textRenderer(run, run.screen);
  }

  const { place, rest } = await route(run, argv);
  const command = place.node.kind === "command" ? place.node : undefined;
  if (command) adopt(run, place.path, command);
  // Help is for someone whose command line is wrong, so it does not wait for the rest to parse.
  if (has("help")) return (await import("./about.ts")).answer(run, place, { help: true });

  const { given, about } = await parseArguments(
    run,
    command && describeCommand(run.toolName, place.path, command),
    rest,
  );
  if (Object.values(about).some(Boolean)) return (await import("./about.ts")).answer(run, place, about);
  if (command) return execute(run, command, given);

  const { commandsBelow, helpText } = await import("./about.ts");
  if (run.screen) run.host.stderr.write(await helpText(run, place));
  throw failure("INVALID_ARGUMENTS", "A command is needed: {commands}.", {
    values: { commands: (await commandsBelow(place)).join(", ") },
  });
}

export async function runCommandLine(tool: ToolSettings, argv: readonly string[], host: Host): Promise<number> {
  const { options, has } = glance(argv);
  const run = new Run(tool, host, options);
  host.overseer?.begin(run);
  return (await run.perform(() => dispatch(run, argv, has))).exit;
}
