import { isDeepStrictEqual } from "node:util";
import { type Flag, standardFlagsOf } from "../../../foundations/contract/flags.ts";
import type { CommandManifest, JsonSchema } from "../../../foundations/contract/manifest.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { spellingsOf, takenBy } from "../../../foundations/flags/spellings.ts";
import { compareMark, compareNames, type Note, step } from "./changes.ts";

const spellings = (flag: Flag): string[] => spellingsOf({ ...flag, schema: { ...flag.schema, "x-secret": false } });

/** Whether every way to write the earlier flag still means what it did. */
function keepsForm(before: Flag, after: Flag): boolean {
  const was = before.schema;
  const is = after.schema;
  const took = takenBy(before);
  const takes = takenBy(after);
  return (
    (took === takes || (took === "value" && takes === "optional value") || was["x-secret"] !== is["x-secret"]) &&
    (after.repeatable || !before.repeatable) &&
    before.repeated === after.repeated &&
    Boolean(was["x-count"]) === Boolean(is["x-count"]) &&
    was["x-separator"] === is["x-separator"] &&
    isDeepStrictEqual(was["x-implied"], is["x-implied"])
  );
}

function compareSpellings(note: Note, path: string, before: Flag, after: Flag): void {
  const was = spellings(before);
  const is = spellings(after);
  const lost = `--${before.name}`;
  const gained = `--${after.name}`;
  if (!is.includes(lost)) note("flag-removed", path, { name: lost });
  if (!was.includes(gained)) note("flag-added", path, { name: gained });
  const others = (names: string[]): string[] => names.filter((name) => name !== lost && name !== gained);
  compareNames(note, ["alias-removed", "alias-added"], path, others(was), others(is));
}

function compareFlag(note: Note, path: string, before: Flag, after: Flag): void {
  const was = before.schema;
  const is = after.schema;
  const variables = (name: string | undefined): string[] => (name ? [name] : []);
  compareSpellings(note, path, before, after);
  compareNames(note, ["env-removed", "env-added"], path, variables(was["x-env"]), variables(is["x-env"]));
  compareNames(note, ["conflict-removed", "conflict-added"], path, was["x-conflicts"], is["x-conflicts"]);
  compareNames(note, ["need-removed", "need-added"], path, was["x-needs"], is["x-needs"]);
  compareMark(note, ["secret-changed", "secret-changed"], path, was["x-secret"], is["x-secret"]);
  compareMark(note, ["undeprecated", "deprecated"], path, was.deprecated, is.deprecated);
  compareMark(note, ["unhidden", "hidden"], path, was["x-hidden"], is["x-hidden"]);
  compareMark(note, ["path-unmarked", "path-marked"], path, was["x-path"], is["x-path"]);
  const folderRights = ({ "x-from-folder": mark }: JsonSchema): number => (mark === undefined ? 1 : mark ? 2 : 0);
  if (folderRights(is) !== folderRights(was)) {
    note(folderRights(is) < folderRights(was) ? "folder-narrowed" : "folder-widened", path);
  }
  if (!keepsForm(before, after)) note("flag-form-changed", path);
}

/** Notes the changes to how a command line is spelled. `compareSchemas` deals with the values. */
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

  compareMark(note, ["default-command-removed", "default-command-added"], "default", before.default, after.default);
  for (let index = 0; index < Math.max(before.positional.length, after.positional.length); index++) {
    const was = before.positional[index];
    const is = after.positional[index];
    const path = `positional[${index}]`;
    if (was === undefined) note("positional-added", path, { name: String(is) });
    else if (is === undefined) note("positional-removed", path, { name: was });
    else if (was !== is) note("positional-changed", path, { before: was, after: is });
  }

  // A read refuses --yes, --dry-run and the like, so a command that loses its effects breaks the callers that pass them.
  const standard = ({ effect }: CommandManifest): string[] =>
    standardFlagsOf({ effect }).map(({ name }) => `--${name}`);
  if (before.effect !== after.effect) {
    compareNames(note, ["flag-removed", "flag-added"], "effect", standard(before), standard(after));
  }
}
