import { fill, type MessageValues } from "../../../foundations/contract/failure.ts";
import type { CommandManifest, Manifest } from "../../../foundations/contract/manifest.ts";
import { compareNames, type Note } from "./changes.ts";
import { compareCommands, isRaised } from "./command.ts";
import { type Level, RULES, type Rule } from "./rules.ts";

export interface Finding {
  rule: Rule;
  /** The tool's name for a change to the tool as a whole. */
  operation: string;
  /** Where in the command's manifest: `output.files`, `input.tags[]`, `errors.NOT_FOUND.exit`. */
  path: string;
  level: Level;
  message: string;
}

export interface ManifestDiff {
  findings: Finding[];
  /** The operations that may break a caller with no new `schemaVersion` to tell it so. */
  blocked: string[];
}

const keyOf = (path: readonly string[]): string => JSON.stringify(path);

/** What changed for callers between two valid manifests. */
export function diffManifests(
  before: Manifest,
  after: Manifest,
  translate: (template: string, values?: MessageValues) => string = fill,
): ManifestDiff {
  const findings = new Map<string, Finding>();
  const blocked = new Set<string>();
  const noteFor =
    (operation: string, isExcused: boolean): Note =>
    (rule, path, values) => {
      const [level, template] = RULES[rule];
      const message = translate(template, values);
      findings.set(keyOf([operation, path, rule, message]), { rule, operation, path, level, message });
      if (level !== "safe" && !isExcused) blocked.add(operation);
    };

  const noteTool = noteFor(before.name, false);
  const places = { parents: "in the folders above", user: "in the user's config folder" };
  const configs = ({ config, configSearch = [] }: Manifest): string[] =>
    config ? [config, ...configSearch.map((place) => `${config} ${places[place]}`)] : [];
  const shorts = ({ shortFlags = {} }: Manifest): string[] =>
    Object.entries(shortFlags).map(([name, letter]) => `-${letter} for --${name}`);
  if (before.name !== after.name) noteTool("tool-renamed", "name", { before: before.name, after: after.name });
  compareNames(noteTool, ["env-removed", "env-added"], "env", before.env, after.env);
  compareNames(noteTool, ["config-removed", "config-added"], "config", configs(before), configs(after));
  compareNames(noteTool, ["alias-removed", "alias-added"], "shortFlags", shorts(before), shorts(after));

  const byAlias = after.commands.flatMap((command) =>
    (command.aliases ?? []).map((alias) => [keyOf([...command.path.slice(0, -1), alias]), command] as const),
  );
  const byPath = new Map([...byAlias, ...after.commands.map((command) => [keyOf(command.path), command] as const)]);
  const added = new Set<CommandManifest>(after.commands);
  for (const was of before.commands) {
    const is = byPath.get(keyOf(was.path));
    if (!is) {
      noteFor(was.operation, false)("command-removed", "");
      continue;
    }
    added.delete(is);
    if (JSON.stringify(was) === JSON.stringify(is)) continue;
    const note = noteFor(was.operation, isRaised(was, is));
    if (was.operation !== is.operation && before.name === after.name) {
      note("operation-renamed", "operation", { before: was.operation, after: is.operation });
    }
    compareCommands(note, noteFor(was.operation, false), was, is);
  }
  for (const command of added) noteFor(command.operation, false)("command-added", "");
  return { findings: [...findings.values()], blocked: [...blocked] };
}
