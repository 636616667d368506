import { failure } from "../../foundations/contract/failure.ts";
import type { Invocation, ToolSettings } from "../declaration/model.ts";
import { commandsBelow } from "../declaration/tree.ts";
import { parseArguments } from "../input/arguments.ts";
import { glance } from "../input/glance.ts";
import { route } from "../input/route.ts";
import type { Host } from "../run/host.ts";
import { loadTranslator } from "../text/translate.ts";
import { callOf, execute, noteSecretVariables } from "./execute.ts";
import { type Frame, openRun } from "./run.ts";

async function dispatch(first: Invocation, frame: Frame, argv: readonly string[]): Promise<unknown> {
  const { tool, host, options } = first;
  const { output } = frame;
  const { has } = glance(argv);
  noteSecretVariables(first, tool.root);
  const invocation = { ...first, translate: await loadTranslator(tool.translations, options, host.env) };
  output.describe(invocation);
  if (has("mcp")) return (await import("./about.ts")).serveMcp(invocation, frame, argv);
  if (options.format === "text") await output.loadTextViews();

  const { place, rest } = await route(tool, argv);
  const call = place.node.kind === "command" ? callOf(invocation, place.path, place.node) : undefined;
  const subject = call ?? invocation;
  output.describe(subject);
  // Help is for someone whose command line is wrong, so it does not wait for the rest to parse.
  if (has("help")) return (await import("./about.ts")).answer(subject, output, place, { help: true });

  const parsed = await parseArguments(tool, call?.manifest, rest);
  const asked = { options: { ...options, ...parsed.options } };
  if (Object.values(parsed.about).some(Boolean)) {
    return (await import("./about.ts")).answer({ ...subject, ...asked }, output, place, parsed.about);
  }
  if (call) return execute({ ...call, ...asked }, frame, parsed.given);

  if (options.format === "text") host.stderr.write(await (await import("./about.ts")).helpText(subject, place));
  throw failure("INVALID_ARGUMENTS", "A command is needed: {commands}.", {
    values: { commands: (await commandsBelow(place)).join(", ") },
  });
}

export async function runCommandLine(tool: ToolSettings, argv: readonly string[], host: Host): Promise<number> {
  const run = openRun(tool, host, glance(argv).options);
  host.overseer?.begin(run);
  return (await run.perform((invocation, frame) => dispatch(invocation, frame, argv))).exit;
}
