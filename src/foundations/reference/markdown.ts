import type { Manifest } from "../contract/manifest.ts";
import { visible } from "../display/visible.ts";
import { allTopics, outline } from "./outline.ts";
import { GENERATED, type Page, type Section, type TermEntry, type Translate } from "./page.ts";
import { pageOf } from "./pages.ts";

/** Text that no Markdown reader takes for markup, a link or HTML. */
const literal = (text: string): string =>
  visible(text)
    .trim()
    .replace(/[\\`*[\]<>|&#~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=:]/g, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");

/** Readers disagree about these characters in a code span inside a table. */
const code = (text: string): string => (/[`|]|^$/.test(text) ? literal(text) : `\`${visible(text)}\``);

function fence(lines: string[], language: string): string {
  const text = lines.map(visible).join("\n");
  const marks = (text.match(/`{3,}/g) ?? []).reduce(
    (longest, run) => (run.length < longest.length ? longest : `${run}\``),
    "```",
  );
  return `${marks}${language}\n${text}\n${marks}`;
}

/** The anchor that GitHub gives to a heading. */
const anchor = (words: readonly string[]): string =>
  words
    .join(" ")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

function table(entries: TermEntry[], tool: string, t: Translate): string {
  const term = ({ term, link }: TermEntry): string =>
    link ? `[${code(term)}](#${anchor([tool, ...link])})` : code(term);
  const columns = [
    [t("Name"), ...entries.map(term)],
    [t("Description"), ...entries.map(({ text }) => literal(text))],
    [t("Notes"), ...entries.map(({ notes = [] }) => literal(notes.join("; ")))],
  ].filter((cells) => cells.slice(1).some(Boolean));
  const line = (cells: (string | undefined)[]): string => `| ${cells.join(" | ")} |`;
  const row = (index: number): string => line(columns.map((cells) => cells[index]));
  return [row(0), line(columns.map(() => "---")), ...entries.map((_, index) => row(index + 1))].join("\n");
}

function sectionBlocks(
  { heading, commands = [], entries = [], remark }: Section,
  level: string,
  tool: string,
  t: Translate,
): string[] {
  const examples = commands.flatMap(({ line, summary }) => (summary ? [`# ${summary}`, line] : line));
  return [
    `${level} ${literal(heading)}`,
    examples.length > 0 ? fence(examples, "sh") : "",
    entries.length > 0 ? table(entries, tool, t) : "",
    literal(remark ?? ""),
  ];
}

/** One document for the whole tool. */
export function renderMarkdown(manifest: Manifest, t: Translate): string {
  const pageBlocks = ({ words, summary, paragraphs, usage, sections }: Page): string[] => {
    const isRoot = words.length === 1;
    return [
      `${isRoot ? "#" : "##"} ${literal(words.join(" "))}`,
      literal(summary),
      isRoot ? literal(t("Version {version}", { version: manifest.version })) : "",
      ...paragraphs.map((paragraph) => paragraph.split(/\r?\n/).map(literal).join("\\\n")),
      fence(usage, "text"),
      ...sections
        .filter(({ repeated }) => !repeated)
        .flatMap((section) => sectionBlocks(section, isRoot ? "##" : "###", manifest.name, t)),
    ];
  };
  const pages = allTopics(outline(manifest)).map((topic) => pageOf(manifest, topic, t));
  return `${[`<!-- ${GENERATED} -->`, ...pages.flatMap(pageBlocks)].filter(Boolean).join("\n\n")}\n`;
}
