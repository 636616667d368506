import type { Manifest } from "../../foundations/contract/manifest.ts";
import { printable } from "../../foundations/display/colors.ts";
import type { Layout } from "../../foundations/display/table.ts";
import { visible } from "../../foundations/display/visible.ts";
import { hang, pad, widest, widthOf } from "../../foundations/display/width.ts";
import { outline, topicAt } from "../../foundations/reference/outline.ts";
import type { Section, TermEntry, Translate } from "../../foundations/reference/page.ts";
import { pageOf } from "../../foundations/reference/pages.ts";

/** Longer lines are hard to read, however wide the terminal is. */
const WIDEST = 100;
const WIDEST_TERM = 30;
const NARROWEST_TEXT = 24;

function entryLines(entries: TermEntry[], { width, colors }: Layout): string[] {
  const terms = entries.map(({ term }) => visible(term));
  const longest = Math.min(WIDEST_TERM, width - NARROWEST_TEXT - 4);
  const fitting = terms.filter((term) => widthOf(term) <= longest);
  // When many terms are too long to have their text beside them, all look better with it below.
  const column = fitting.length * 4 >= terms.length * 3 ? widest(fitting) : 2;
  return entries.map(({ text, notes = [] }, index) => {
    const term = colors.cyan(terms[index] as string);
    const facts = visible(notes.join("; "));
    const meaning = [visible(text), facts && colors.dim(text ? `(${facts})` : facts)].filter(Boolean).join(" ");
    if (widthOf(term) <= column) return hang(`  ${pad(term, column)}  `, meaning, width);
    return `  ${term}\n${hang(" ".repeat(column + 4), meaning, width)}`.trimEnd();
  });
}

function sectionText({ heading, commands = [], entries = [], remark }: Section, layout: Layout): string {
  const { width, colors } = layout;
  // A command line is never wrapped, so that it can be pasted.
  const examples = commands.flatMap(({ line, summary }) => [
    ...(summary ? [colors.dim(hang("  # ", visible(summary), width).replaceAll("\n    ", "\n  # "))] : []),
    `  ${line}`,
  ]);
  const remarks = remark ? ["", colors.dim(hang("  ", visible(remark), width))] : [];
  return [colors.bold(visible(heading)), ...examples, ...entryLines(entries, layout), ...remarks].join("\n");
}

export function helpText(manifest: Manifest, path: readonly string[], given: Layout, t: Translate): string {
  const layout = { ...given, width: given.width === Infinity ? WIDEST : Math.min(given.width, WIDEST) };
  const { width, colors } = layout;
  const root = outline(manifest, path);
  const topic = topicAt(root, path) ?? { ...root, path: [...path], summary: undefined, children: new Map() };
  const { words, summary, paragraphs, usage, sections } = pageOf(manifest, topic, t);
  const version = path.length === 0 ? ` ${colors.dim(visible(manifest.version))}` : "";
  const prose = (text: string): string =>
    text
      .split(/\r?\n/)
      .map((line) => hang(/^ *(?:[-*] )?/.exec(line)?.[0] ?? "", visible(line.replace(/^ *(?:[-*] )?/, "")), width))
      .join("\n");
  const blocks = [
    [colors.bold(visible(words.join(" "))) + version, hang("", visible(summary), width)].filter(Boolean).join("\n"),
    ...paragraphs.map(prose),
    [colors.bold(t("Usage")), ...usage.map((line) => hang("  ", visible(line), width))].join("\n"),
    ...sections.map((section) => sectionText(section, layout)),
  ];
  return printable(`${blocks.join("\n\n")}\n`);
}
