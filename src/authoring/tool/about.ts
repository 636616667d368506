import { describeTool } from "../declaration/manifest.ts";
import type { Placed } from "../declaration/tree.ts";
import type { About } from "../input/standard-options.ts";
import type { Output } from "../output/output.ts";
import type { Subject } from "../output/subject.ts";

export async function helpText(subject: Subject, place: Placed): Promise<string> {
  const [{ screenFor }, help] = await Promise.all([import("../output/text-renderer.ts"), import("../text/help.ts")]);
  const manifest = await describeTool(subject.tool, place);
  return `${help.helpText(manifest, place.path, screenFor(subject).layout(), subject.translate).trimEnd()}\n`;
}

async function describe(subject: Subject, place: Placed, about: About): Promise<{ data: object; text: string }> {
  const { name, version } = subject.tool;
  if (about.help) {
    const help = await helpText(subject, place);
    return { data: { help }, text: help };
  }
  if (about.version) return { data: { name, version }, text: `${name} ${version}\n` };
  const manifest = await describeTool(subject.tool, place);
  if (about.completions) {
    const script = (await import("../../foundations/reference/completions.ts")).renderCompletions(
      manifest,
      about.completions,
    );
    return { data: { script }, text: script };
  }
  if (about.llms) {
    const guide = await subject.tool.extensions.guide(manifest);
    return { data: { guide }, text: guide };
  }
  return { data: manifest, text: "" };
}

/** Answers the flags that ask about the tool and run nothing. */
export async function answer(subject: Subject, output: Output, place: Placed, about: About): Promise<unknown> {
  const { options } = subject;
  const { data, text } = await describe(subject, place, about);
  // The contract gives `--describe` one form: an envelope.
  const format = options.format === "text" && !text ? "json" : options.format;
  output.describe({ ...subject, options: { ...options, format } });
  if (format !== "text") return data;
  output.takeOver()(text);
  return null;
}
