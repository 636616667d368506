import { failure } from "../../foundations/contract/failure.ts";
import type { About } from "../input/arguments.ts";
import { plainRenderer } from "../output/renderers.ts";
import { callCommand } from "./call.ts";
import { describeTool } from "./manifest.ts";
import type { Run } from "./run.ts";
import { everythingBelow, type Placed } from "./tree.ts";

export async function commandsBelow(place: Placed): Promise<string[]> {
  const children = (await everythingBelow(place)).filter(({ path }) => path.length === place.path.length + 1);
  return children
    .filter(({ node }) => node.kind === "group" || !node.shape.hidden)
    .map(({ path }) => path.at(-1) as string);
}

export async function helpText(run: Run, place: Placed): Promise<string> {
  const screen = run.screen ?? (await import("../output/text-renderer.ts")).screenFor(run);
  return `${screen.help(await describeTool(run.tool, place), place.path).trimEnd()}\n`;
}

async function describe(run: Run, place: Placed, about: About): Promise<{ data: object; text: string }> {
  const { name, version } = run.tool;
  if (about.help) {
    const help = await helpText(run, place);
    return { data: { help }, text: help };
  }
  if (about.version) return { data: { name, version }, text: `${name} ${version}\n` };
  const manifest = await describeTool(run.tool, place);
  if (about.completions) {
    const script = (await import("../../foundations/reference/completions.ts")).renderCompletions(
      manifest,
      about.completions,
    );
    return { data: { script }, text: script };
  }
  if (about.llms) {
    const guide = (await import("../../calling/agents/guide.ts")).renderGuide(manifest);
    return { data: { guide }, text: guide };
  }
  return { data: manifest, text: "" };
}

/** Answers the flags that ask about the tool and run nothing. */
export async function answer(run: Run, place: Placed, about: About): Promise<unknown> {
  const { data, text } = await describe(run, place, about);
  if (run.options.format !== "text") return data;
  if (about.describe && !text) {
    // The contract gives `--describe` one form: an envelope.
    run.options.format = "json";
    run.renderer = plainRenderer(run);
    return data;
  }
  run.takeOver();
  run.write(text);
  return null;
}

export async function serveMcp(run: Run, argv: readonly string[]): Promise<null> {
  if (run.options.format !== "text")
    throw failure("INVALID_ARGUMENTS", "--mcp has its own protocol, and takes no --format.");
  const { tool, host } = run;
  const { serveTool } = await import("../../calling/agents/mcp-entry.ts");
  run.takeOver();
  host.overseer?.serving();
  const served = {
    manifest: () => describeTool(tool, { path: [], node: tool.root }),
    call: (...[path, input, options = {}]: Parameters<import("./tool.ts").Tool["call"]>) =>
      callCommand(tool, path, input ?? {}, options),
  };
  await serveTool(
    served,
    argv.filter((argument) => argument !== "--mcp"),
    { ...host, stdin: () => host.stdin(), signal: run.lifetime.signal },
  );
  return null;
}
