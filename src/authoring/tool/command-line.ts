import { failure } from "../../foundations/contract/failure.ts";
import { grammarOf } from "../../foundations/flags/spellings.ts";
import { readWords, withLongStandardFlags } from "../../foundations/flags/words.ts";
import { checkAgainstTool } from "../declaration/declaration-checks.ts";
import { describeCommand } from "../declaration/manifest.ts";
import type { Call, Invocation, ToolSettings } from "../declaration/model.ts";
import { commandsBelow } from "../declaration/tree.ts";
import { isolate } from "../guard/isolation.ts";
import { parseArguments } from "../input/arguments.ts";
import { glance, withCommonFlags } from "../input/glance.ts";
import { type Route, route } from "../input/route.ts";
import { ABOUT_FLAGS, readOptions } from "../input/standard-options.ts";
import type { Host } from "../run/host.ts";
import type { RunOptions } from "../run/options.ts";
import { loadTranslator } from "../text/translate.ts";
import { callOf, execute, noteSecretVariables } from "./execute.ts";
import { type Frame, type OpenRun, openRun } from "./run.ts";

/** How many command lines a server remembers the meaning of. */
const LINES_KEPT = 256;

type Perform = typeof execute;

/** Sets the run up to answer as `options` ask. */
async function answering(first: Invocation, { output }: Frame, options: RunOptions): Promise<Invocation> {
  const translate = await loadTranslator(first.tool.translations, options, first.host.env);
  const invocation = { ...first, options, translate };
  output.describe(invocation);
  if (options.format === "text") await output.loadTextViews();
  return invocation;
}

/** For a `wrapper` that has its first argument: the tool that it makes, and that tool's command line. */
async function wrappedTool(
  { place: { path, node }, rest }: Route,
  invocation: Invocation,
  { output }: Frame,
): Promise<{ tool: ToolSettings; argv: string[] } | undefined> {
  if (node.kind !== "command" || !node.behaviour.load) return undefined;
  const [source] = readWords(rest, grammarOf(node.shape, invocation.tool)).positionals;
  if (!source) return undefined;
  output.describe(callOf(invocation, path, node));
  const argv = rest.filter((_, index) => index !== source.index);
  return { tool: await node.behaviour.load(rest[source.index] as string, invocation.host), argv };
}

async function dispatch(first: Invocation, frame: Frame, argv: readonly string[], perform: Perform): Promise<unknown> {
  const { tool, host } = first;
  const { output } = frame;
  noteSecretVariables(first, tool.root);
  const spelled = withCommonFlags(argv, tool);
  const serves = glance(spelled).has("mcp");
  let invocation = serves ? first : await answering(first, frame, first.options);

  // A server's flags are its own, and may not parse as a route.
  const found = await (serves ? route(tool, argv).catch(() => undefined) : route(tool, argv));
  const wrapped = found && (await wrappedTool(found, invocation, frame));
  if (wrapped) return dispatch({ ...first, tool: wrapped.tool }, frame, wrapped.argv, execute);
  if (serves || !found) {
    invocation = { ...first, translate: await loadTranslator(tool.translations, first.options, host.env) };
    output.describe(invocation);
    return (await import("./serve.ts")).serveMcp(invocation, frame, spelled, commandLineRunner(tool));
  }

  const { place, rest } = found;
  const command = place.node.kind === "command" ? place.node : undefined;
  const manifest = command && describeCommand(tool.name, place.path, command);
  if (manifest) checkAgainstTool(manifest, tool);
  const grammar = grammarOf(manifest, tool);
  const words = readWords(rest, grammar);
  // Only the command can tell whether the `q` of `-vq` is a flag, or the value of `-v`.
  const { options, has } = glance(withLongStandardFlags(rest, words));
  if (JSON.stringify(options) !== JSON.stringify(first.options)) invocation = await answering(first, frame, options);
  const call = command && callOf(invocation, place.path, command);
  const subject = call ?? invocation;
  output.describe(subject);
  // Help is for someone whose command line is wrong, so it does not wait for the rest to parse.
  if (has("help")) return (await import("./about.ts")).answer(subject, output, place, { help: true });

  const { given, standard } = await parseArguments(words, grammar, manifest?.positional ?? []);
  const asked = { options: Object.assign({}, options, readOptions(standard, host.env)) };
  if (ABOUT_FLAGS.some((name) => standard.get(name))) {
    return (await import("./about.ts")).answer({ ...subject, ...asked }, output, place, Object.fromEntries(standard));
  }
  if (call) return perform({ ...call, ...asked }, frame, given);

  if (options.format === "text") host.stderr.write(await (await import("./about.ts")).helpText(subject, place));
  throw failure("INVALID_ARGUMENTS", "A command is needed: {commands}.", {
    values: { commands: (await commandsBelow(place)).join(", ") },
  });
}

async function exitCodeOf(run: OpenRun, work: Parameters<OpenRun["perform"]>[0]): Promise<number> {
  run.host.overseer?.begin(run);
  return (await isolate(run, () => run.perform(work))).exit;
}

export function runCommandLine(
  tool: ToolSettings,
  argv: readonly string[],
  host: Host,
  perform: Perform = execute,
): Promise<number> {
  const run = openRun(tool, host, glance(withCommonFlags(argv, tool)).options);
  return exitCodeOf(run, (invocation, frame) => dispatch(invocation, frame, argv, perform));
}

/** Runs a server's command lines. Their input is on stdin, so the same few come again and again, and each is parsed once. */
function commandLineRunner(tool: ToolSettings): (argv: readonly string[], host: Host) => Promise<number> {
  const meanings = new Map<string, Pick<Call, "command" | "manifest" | "options" | "translate">>();
  return (argv, host) => {
    const line = JSON.stringify(argv);
    const meaning = meanings.get(line);
    if (meaning) {
      return exitCodeOf(openRun(tool, host, meaning.options), (invocation, frame) => {
        noteSecretVariables(invocation, tool.root);
        const translated = { ...invocation, translate: meaning.translate };
        return execute(callOf(translated, meaning.manifest.path, meaning.command), frame, {});
      });
    }
    return runCommandLine(tool, argv, host, (call, frame, given) => {
      const { command, manifest, options, translate } = call;
      if (meanings.size >= LINES_KEPT) meanings.clear();
      // What a value or a file's name stands for can depend on the files that exist.
      if (Object.keys(given).length === 0 && options.format !== "text" && options.output === undefined) {
        meanings.set(line, { command, manifest, options, translate });
      }
      return execute(call, frame, given);
    });
  };
}
