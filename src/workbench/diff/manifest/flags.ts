import { type Flag, flagsOf, standardFlagsOf } from "../../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../../foundations/contract/manifest.ts";
import { compareMark, compareNames, type Note, step } from "./changes.ts";

const spellings = ({ schema }: Flag): string[] => [
  ...(schema["x-short"] ? [`-${schema["x-short"]}`] : []),
  ...(schema["x-aliases"] ?? []).map((alias) => `--${alias}`),
];

function compareFlag(note: Note, path: string, before: Flag, after: Flag): void {
  const [was, is] = [before.schema, after.schema];
  const variables = (name: string | undefined): string[] => (name ? [name] : []);
  compareNames(note, ["alias-removed", "alias-added"], path, spellings(before), spellings(after));
  compareNames(note, ["env-removed", "env-added"], path, variables(was["x-env"]), variables(is["x-env"]));
  compareNames(note, ["conflict-removed", "conflict-added"], path, was["x-conflicts"], is["x-conflicts"]);
  compareNames(note, ["need-removed", "need-added"], path, was["x-needs"], is["x-needs"]);
  compareMark(note, ["secret-changed", "secret-changed"], path, was["x-secret"], is["x-secret"]);
  compareMark(note, ["undeprecated", "deprecated"], path, was.deprecated, is.deprecated);
  compareMark(note, ["unhidden", "hidden"], path, was["x-hidden"], is["x-hidden"]);
  if (before.toggle !== after.toggle || before.repeated !== after.repeated) note("flag-form-changed", path);
}

/** Notes the changes to how a command line is spelled. What its values may be is the schemas' matter. */
export function compareCommandLines(note: Note, before: CommandManifest, after: CommandManifest): void {
  const later = new Map(flagsOf(after.input).map((flag) => [flag.property, flag]));
  const earlier = flagsOf(before.input);
  const kept = new Set(earlier.map((flag) => flag.property).filter((property) => later.has(property)));
  // A conflict with an input that did not exist refuses no command line that worked.
  const noteAmongKept: Note = (rule, path, values) => {
    if (!rule.startsWith("conflict-") || kept.has(String(values?.name))) note(rule, path, values);
  };
  for (const flag of earlier) {
    const now = later.get(flag.property);
    if (now) compareFlag(noteAmongKept, step("input", flag.property), flag, now);
  }

  for (let index = 0; index < Math.max(before.positional.length, after.positional.length); index++) {
    const [was, is, path] = [before.positional[index], after.positional[index], `positional[${index}]`];
    if (was === undefined) note("positional-added", path, { name: String(is) });
    else if (is === undefined) note("positional-removed", path, { name: was });
    else if (was !== is) note("positional-changed", path, { before: was, after: is });
  }

  // A command that only reads refuses --dry-run and its kin, so losing every effect is not harmless.
  const standard = ({ effect }: CommandManifest): string[] =>
    standardFlagsOf({ effect }, false).map(({ name }) => `--${name}`);
  if (before.effect !== after.effect) {
    compareNames(note, ["flag-removed", "flag-added"], "effect", standard(before), standard(after));
  }
}
