import type { Manifest } from "../contract/manifest.ts";
import { visible } from "../display/visible.ts";
import { allTopics, outline, type Topic } from "./outline.ts";
import { fileName, GENERATED, type Section, type Translate } from "./page.ts";
import { pageOf } from "./pages.ts";

/** roff would read these as markup, or set them as look-alikes that cannot be pasted into a shell. */
const ESCAPES: Record<string, string> = {
  "\\": "\\e",
  "-": "\\-",
  "'": "\\(aq",
  '"': "\\(dq",
  "`": "\\(ga",
  "~": "\\(ti",
  "^": "\\(ha",
};

const literal = (text: string): string =>
  visible(text)
    .trim()
    .replace(
      /[\\'"`~^-]|[^ -~]/gu,
      (special) => ESCAPES[special] ?? `\\[u${special.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`,
    )
    .replace(/^\./, "\\&.");

function sectionLines({ heading, commands = [], entries = [], remark }: Section): string[] {
  return [
    `.SH "${literal(heading.toUpperCase())}"`,
    ...commands.flatMap(({ line, summary }, index) => [
      index ? ".PP" : "",
      literal(summary ?? ""),
      ".RS 4",
      ".nf",
      literal(line),
      ".fi",
      ".RE",
    ]),
    ...entries.flatMap(({ term, text, notes = [] }) => {
      const facts = notes.join("; ");
      return [".TP", `\\fB${literal(term)}\\fR`, literal(text), literal(text && facts ? `(${facts})` : facts)];
    }),
    ...(remark ? [".PP", literal(remark)] : []),
  ];
}

/** A page for the tool, each group and each command, by file name. They carry no date, so that they are reproducible. */
export function renderManPages(manifest: Manifest, t: Translate): Map<string, string> {
  const root = outline(manifest);
  const names = new Map<Topic, string>();
  const taken = new Set<string>();
  for (const topic of allTopics(root)) {
    // `a-b` and `a b` want the same file, as do names that differ in case on some systems.
    let name = fileName([manifest.name, ...topic.path].join("-"));
    while (taken.has(name.toLowerCase())) name += "_";
    taken.add(name.toLowerCase());
    names.set(topic, name);
  }

  function manPage(topic: Topic, name: string): string {
    const { words, summary, paragraphs, usage, sections } = pageOf(manifest, topic, t);
    const related = [...(topic === root ? [] : [root]), ...topic.children.values()];
    const heading = (text: string): string => `.SH "${literal(text.toUpperCase())}"`;
    const lines = [
      `.\\" ${GENERATED}`,
      `.TH "${literal(name.toUpperCase())}" 1 "" "${literal(`${manifest.name} ${manifest.version}`)}"`,
      ".nh",
      ".ad l",
      // Indexers look for this heading in English.
      ".SH NAME",
      `${literal(name)} \\- ${literal(summary || words.join(" "))}`,
      heading(t("Synopsis")),
      usage.map(literal).join("\n.br\n"),
      paragraphs.length > 0 ? heading(t("Description")) : "",
      paragraphs.map((paragraph) => paragraph.split(/\r?\n/).map(literal).join("\n.br\n")).join("\n.PP\n"),
      ...sections.flatMap(sectionLines),
      related.length > 0 ? heading(t("See also")) : "",
      related.map((other) => `\\fB${literal(names.get(other) ?? "")}\\fR(1)`).join(",\n"),
    ];
    return `${lines.filter(Boolean).join("\n")}\n`;
  }

  return new Map([...names].map(([topic, name]) => [`${name}.1`, manPage(topic, name)]));
}
