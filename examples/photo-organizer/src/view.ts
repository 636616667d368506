import type { View } from "sobre";
import type { Data } from "./report.ts";

export function text(
  { dryRun, moves, deletes, skipped, repeatedNames }: Data & { dryRun: boolean },
  view: View,
): string {
  const renamed = new Map(repeatedNames.map(({ from, to }) => [to, view.t("renamed from {from}", { from })]));
  const origins = new Map([
    ["sidecar", view.t("dated by a sidecar")],
    ["name", view.t("dated by its name")],
  ]);
  const noteOf = ({ to, dateSource = "none" }: Data["moves"][number]): string | undefined =>
    [renamed.get(to), origins.get(dateSource)].filter(Boolean).join("; ") || undefined;
  const copyOf = (path: string): string => view.t("same as {path}", { path });
  const sections = {
    [view.t("Archive")]: moves
      .map((move) => ({ path: move.to, note: noteOf(move) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
    [view.t("Duplicates")]: deletes.map(({ path, duplicateOf }) => ({ path, note: copyOf(duplicateOf) })),
    [view.t("Left in place")]: skipped.map(({ path, reason, duplicateOf }) => ({
      path,
      note: duplicateOf ? copyOf(duplicateOf) : reason.replaceAll("-", " "),
    })),
  };
  const counts = {
    moves: view.count(moves.length),
    deletes: view.count(deletes.length),
    skipped: view.count(skipped.length),
    repeated: view.count(repeatedNames.length),
  };
  const summary = dryRun
    ? view.t("Would move {moves}, delete {deletes} and skip {skipped}; repeated names: {repeated}.", counts)
    : view.t("Moved {moves}, deleted {deletes} and skipped {skipped}; repeated names: {repeated}.", counts);
  const trees = Object.entries(sections)
    .filter(([, entries]) => entries.length > 0)
    .map(([title, entries]) => `${view.bold(title)}\n${view.tree(entries)}`);
  return [...trees, view.wrap(summary)].join("\n\n");
}
