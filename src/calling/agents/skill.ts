// A skill as the Agent Skills specification lays it out: a short SKILL.md, and references that are read on demand.
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { commandLine } from "../../foundations/reference/shell-words.ts";
import { fieldsOf, heading, rules, secretsOf, traits, usage, visibleCommands, visibleFlags } from "./guide.ts";
import { code, prose, verbatim } from "./markdown.ts";
import { typeText } from "./signature.ts";
import { sentence } from "./text.ts";

/** Past this, SKILL.md lists groups of commands, so that it stays within the 500 lines that the specification advises. */
const MOST_LINES = 60;

/** Marks the files that a later run may replace. */
export const GENERATED = "<!-- Written by `sobre skill`, which replaces this file. -->";

/** 1 to 64 lower-case letters and digits, with single hyphens between them. */
function slug(text: string, fallback: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? [fallback];
  return words.join("-").slice(0, 64).replace(/-$/, "");
}

function frontMatter(manifest: Manifest, name: string): string {
  const summaries = visibleCommands(manifest)
    .filter(({ path }) => path[0] !== "operations")
    .map(({ summary }) => summary);
  const purpose = sentence(manifest.summary ?? `Runs the ${manifest.name} command-line tool`);
  // Hosts put a description inside tags of their own, and some refuse one that has angle brackets.
  const plain = (text: string, longest: number): string =>
    JSON.stringify(verbatim(text.replace(/[<>`]/g, "").replace(/-{3,}/g, "-"), longest));
  return `---
name: ${/^[a-z]/.test(name) && !/^(true|false|null|yes|no|on|off|y|n)$/.test(name) ? name : `"${name}"`}
description: ${plain(`${purpose} Use when a task needs ${manifest.name} to do any of these: ${summaries.join("; ")}.`, 1024)}
metadata:
  version: ${plain(manifest.version, 100)}
---`;
}

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${title}:`, lines.map((line) => `- ${line}`).join("\n")] : [];
const explained = (text: string | undefined): string => (text ? `: ${prose(text)}` : "");

function reference(program: readonly string[], command: CommandManifest): string {
  const { path, summary, description, deprecated, positional, errors, examples, schemaVersion } = command;
  const inputs = visibleFlags(command).map(({ property, name, schema, required }) => {
    const type = code(typeText({ ...schema, description: undefined }, true));
    const spelling = code(positional.includes(property) ? name.toUpperCase() : `--${name}`);
    return `${spelling} (${type}${required ? ", required" : ""})${explained(schema.description)}`;
  });
  const fields = fieldsOf(command).map(
    ({ term, notes = [], text }) =>
      `${code(term)} (${prose(notes.join(", ")).replaceAll("\\[\\]", "[]")})${explained(text)}`,
  );
  const codes = Object.entries(errors).map(
    ([name, { exit, retryable, summary }]) =>
      `${code(name)} (exit ${exit}${retryable ? ", retryable" : ""})${explained(summary)}`,
  );
  const lines = examples.map(
    ({ args, summary }) => code(commandLine([...program, ...path, "--format", "json", ...args])) + explained(summary),
  );
  return [
    `## ${prose(path.join(" ") || command.operation)}`,
    `${code(usage(program, command))} (${traits(command)})`,
    [summary, description, deprecated && `Deprecated: ${deprecated}`]
      .flatMap((text) => (text ? sentence(prose(text)) : []))
      .join(" "),
    ...section("Input", inputs),
    ...section("Secrets, which the user supplies", secretsOf(command)),
    ...section(`Data (schema version ${prose(schemaVersion)})`, fields),
    ...section("Errors", codes),
    ...section("Examples", lines),
  ].join("\n\n");
}

/** The skill's name, which its folder must have too, and its files by their paths inside that folder. */
export function renderSkill(
  manifest: Manifest,
  program: readonly string[],
): { name: string; files: Map<string, string> } {
  const name = slug(manifest.name, "tool");
  const pages = new Map<string, CommandManifest[]>();
  for (const command of visibleCommands(manifest)) {
    const page = `references/${slug(command.path[0] ?? "", "command")}.md`;
    pages.set(page, [...(pages.get(page) ?? []), command]);
  }
  const line = (page: string, command: CommandManifest): string =>
    `- ${code(commandLine([...program, ...command.path]))} (${traits(command)}): ${sentence(prose(command.summary, 200))} [Details](${page})`;
  const listed = [...pages].flatMap(([page, commands]) => commands.map((command) => line(page, command)));
  const grouped = [...pages].map(([page, commands]) => {
    const names = commands.map(({ path }) => path.join(" ")).join(", ");
    return `- ${prose(names, 200)} [Details](${page})`;
  });
  const files = new Map<string, string>();
  let index = listed.length <= MOST_LINES ? listed : grouped;
  if (index.length > MOST_LINES) {
    files.set("references/_index.md", `# Commands\n\n${listed.join("\n").replaceAll("](references/", "](")}\n`);
    index = ["They are listed in [the index](references/_index.md)."];
  }
  const lead = `Run it as ${code(commandLine(program))}. Read a command's details before you use it: they give its flags, its errors and which fields are untrusted.`;
  const body = [
    frontMatter(manifest, name),
    heading(manifest),
    "## Commands",
    lead,
    index.join("\n"),
    rules(manifest, program),
  ];
  for (const [page, commands] of pages)
    files.set(page, `${commands.map((command) => reference(program, command)).join("\n\n")}\n`);
  const texts: [string, string][] = [["SKILL.md", `${body.join("\n\n")}\n`], ...files];
  return { name, files: new Map(texts.map(([path, text]) => [path, `${text}\n${GENERATED}\n`])) };
}
