import { isList } from "../../../foundations/contract/list.ts";
import type { CommandManifest, Effect, JsonSchema } from "../../../foundations/contract/manifest.ts";
import { compareMark, compareNames, inBoth, type Note, step } from "./changes.ts";
import { compareCommandLines } from "./flags.ts";
import { inputOf } from "./outline.ts";
import { compareSchemas } from "./schemas.ts";

const EFFECTS: readonly Effect[] = ["read", "write", "destructive"];
const NO_FIELDS: JsonSchema = { type: "object" };

/** `{}` is how some manifests spell an input or an event without fields. */
const asObject = (schema: JsonSchema = {}): JsonSchema =>
  schema.type || schema.$ref ? schema : { ...schema, ...NO_FIELDS };

export const isRaised = (before: CommandManifest, after: CommandManifest): boolean =>
  Number(after.schemaVersion) > Number(before.schemaVersion);

type Answer = { output: JsonSchema; item?: JsonSchema };

function compareAnswers(note: Note, prefix: string, before: Answer, after: Answer): void {
  compareSchemas(note, "output", `${prefix}output`, before.output, after.output);
  compareMark(note, ["output-removed", "output-added"], `${prefix}item`, before.item, after.item);
  if (before.item && after.item) compareSchemas(note, "output", `${prefix}item`, before.item, after.item);
}

function compareErrors(note: Note, before: CommandManifest["errors"], after: CommandManifest["errors"]): void {
  const at = (code: string): string => step("errors", code);
  compareNames(note, ["error-removed", "error-added"], at, Object.keys(before), Object.keys(after));
  for (const [code, was, is] of inBoth(before, after)) {
    for (const field of ["exit", "retryable"] as const) {
      const values = { before: String(was[field]), after: String(is[field]) };
      if (was[field] !== is[field]) note(`${field}-changed`, `${at(code)}.${field}`, values);
    }
    const inText = { before: String(was.textExit ?? was.exit), after: String(is.textExit ?? is.exit) };
    if ((was.textExit ?? is.textExit) && inText.before !== inText.after) {
      note("text-exit-changed", `${at(code)}.textExit`, inText);
    }
    if (was.exit !== 5 && is.exit !== 5) {
      compareMark(note, ["report-removed", "report-added"], `${at(code)}.report`, was.report, is.report);
    }
  }
}

function compareBehaviour(note: Note, before: CommandManifest, after: CommandManifest): void {
  const strengthened = EFFECTS.indexOf(after.effect) - EFFECTS.indexOf(before.effect);
  if (strengthened !== 0) {
    note(strengthened > 0 ? "effect-strengthened" : "effect-weakened", "effect", {
      before: before.effect,
      after: after.effect,
    });
  }
  const [was = Infinity, is = Infinity] = [before.timeoutMs, after.timeoutMs];
  const spell = (ms: number): string => (ms === Infinity ? "none" : `${ms} ms`);
  if (was !== is) {
    note(is < was ? "timeout-shortened" : "timeout-lengthened", "timeoutMs", { before: spell(was), after: spell(is) });
  }
  compareMark(note, ["undo-removed", "undo-added"], "undoable", before.undoable, after.undoable);
  compareMark(note, ["list-changed", "list-changed"], "list", isList(before), isList(after));
  const types = { before: before.content?.mediaType ?? "none", after: after.content?.mediaType ?? "none" };
  if (types.before !== types.after) note("media-type-changed", "content.mediaType", types);
  compareMark(note, ["unhidden", "hidden"], "hidden", before.hidden, after.hidden);
  compareMark(
    note,
    ["undeprecated", "deprecated"],
    "deprecated",
    before.deprecated !== undefined,
    after.deprecated !== undefined,
  );
}

/** `noteBrokenPromise` takes the changes to an earlier version. Raising `schemaVersion` does not excuse those. */
export function compareCommands(
  note: Note,
  noteBrokenPromise: Note,
  before: CommandManifest,
  after: CommandManifest,
): void {
  if (before.schemaVersion !== after.schemaVersion) {
    const values = { before: before.schemaVersion, after: after.schemaVersion };
    note(isRaised(before, after) ? "version-raised" : "version-lowered", "schemaVersion", values);
  }
  const ownName = after.path.slice(-1).filter((name) => before.aliases?.includes(name));
  compareNames(note, ["alias-removed", "alias-added"], "aliases", before.aliases, [
    ...(after.aliases ?? []),
    ...ownName,
  ]);
  compareBehaviour(note, before, after);
  const input = (command: CommandManifest): JsonSchema => asObject(inputOf(command, { type: "string" }));
  compareSchemas(note, "input", "input", input(before), input(after));
  compareCommandLines(note, before, after);
  compareAnswers(note, "", before, after);
  compareSchemas(note, "output", "started", asObject(before.started), asObject(after.started));
  compareErrors(note, before.errors, after.errors);

  const warning = (code: string): string => step("warnings", code);
  const codes = (command: CommandManifest): string[] => Object.keys(command.warnings ?? {});
  compareNames(note, ["warning-removed", "warning-added"], warning, codes(before), codes(after));
  for (const [code, was, is] of inBoth(before.warnings, after.warnings)) {
    compareSchemas(note, "output", warning(code), asObject(was), asObject(is));
  }

  const earlier = (version: string): string => step("earlier", version);
  const versions = (command: CommandManifest): string[] =>
    Object.keys(command.earlier ?? {}).filter(
      (version) => ![before.schemaVersion, after.schemaVersion].includes(version),
    );
  compareNames(note, ["version-dropped", "version-offered"], earlier, versions(before), versions(after));
  for (const [version, was, is] of inBoth<Answer>(
    { ...before.earlier, [before.schemaVersion]: before },
    after.earlier,
  )) {
    compareAnswers(noteBrokenPromise, `${earlier(version)}.`, was, is);
  }
}
