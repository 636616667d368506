// The plan as a person reads it.
import type { View } from "../../index.ts";
import { bulkFolderOf, runsLater } from "./attention.ts";
import type { Change, CommandData, Preview } from "./result.ts";

/** A folder with more changes than this directly in it is folded, and so is every folder of a plan with too many lines. */
const MOST_IN_FOLDER = 30;
const MOST_LINES = 200;
const VERBS = { create: "created", modify: "modified", delete: "deleted", rename: "renamed" } as const;

const shownPath = ({ path, type }: Change): string => (type === "folder" ? `${path}/` : path);
const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

function counts(changes: readonly Change[], view: View): string {
  return Object.entries(VERBS)
    .map(([kind, verb]) => [changes.filter((change) => change.kind === kind).length, verb] as const)
    .flatMap(([count, verb]) => (count > 0 ? `${view.count(count)} ${verb}` : []))
    .join(", ");
}

function groupBy(changes: readonly Change[], keyOf: (change: Change) => string): Map<string, Change[]> {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const key = keyOf(change);
    if (groups.has(key)) groups.get(key)?.push(change);
    else groups.set(key, [change]);
  }
  return groups;
}

/** The changes by the line that stands for them: their own path, or `FOLDER/…`. */
function fold(changes: readonly Change[]): Map<string, Change[]> {
  const siblings = groupBy(changes, ({ path }) => parentOf(path));
  function foldingFolder({ path }: Change, depth: number): string | undefined {
    if (runsLater(path)) return undefined;
    const names = path.split("/");
    if (names.length > depth)
      return names
        .slice(0, depth)
        .map((name) => `${name}/`)
        .join("");
    const isCrowded = (siblings.get(parentOf(path))?.length ?? 0) > MOST_IN_FOLDER;
    return bulkFolderOf(path) ?? (isCrowded ? parentOf(path) : undefined);
  }
  const linesAt = (depth: number): Map<string, Change[]> =>
    groupBy(changes, (change) => foldingFolder(change, depth)?.concat("…") ?? shownPath(change));
  const lines = linesAt(Number.POSITIVE_INFINITY);
  return lines.size <= MOST_LINES ? lines : linesAt(1);
}

function tree({ changes, previews = [] }: CommandData, view: View): string {
  const notes = new Map(previews.map(({ path, note }) => [path, note]));
  const entries = [...fold(changes)].map(([path, group]) => {
    const [first] = group as [Change];
    if (path !== shownPath(first)) return { path, note: counts(group, view) };
    const verb = first.from === undefined ? VERBS[first.kind] : `renamed from ${first.from}`;
    return {
      path,
      note: [verb, first.replaces && "replacing what was there", notes.get(first.path)].filter(Boolean).join(", "),
    };
  });
  return view.tree(entries);
}

function diffOf({ path, note, diff, runsLater }: Preview, view: View): string {
  const colour = (line: string): string =>
    line.startsWith("+") ? view.green(line) : line.startsWith("-") ? view.red(line) : view.dim(line);
  const title = runsLater ? `${view.bold(path)}  ${view.yellow("can make code run later")}` : view.bold(path);
  const body = diff === undefined ? [note ?? "no new text"] : view.lines(diff).map(colour);
  return `${title}\n${view.indent(body.join("\n"))}`;
}

export function commandText(data: CommandData & { dryRun: boolean }, view: View): string {
  const { dryRun, exitCode, stdout, stderr, changes, network, previews = [] } = data;
  const shown = previews.filter(({ diff, runsLater }) => diff !== undefined || runsLater);
  // What matters most is last, beside the question.
  shown.sort((a, b) => Number(a.runsLater ?? false) - Number(b.runsLater ?? false));
  const outcome =
    changes.length === 0 ? "No changes" : `${dryRun ? "Would apply" : "Applied"}: ${counts(changes, view)}`;
  const output = (title: string, text: string): string =>
    text && `${view.dim(title)}\n${view.indent(view.lines(text).join("\n"))}`;
  return [
    output("Output", stdout),
    output("Standard error", stderr),
    changes.length > 0 ? tree(data, view) : "",
    ...shown.map((preview) => diffOf(preview, view)),
    network ? view.yellow("The command ran with the network. Its effects there are neither previewed nor undone.") : "",
    view.bold(`Exit code ${exitCode}. ${outcome}.`),
  ]
    .filter(Boolean)
    .join("\n\n");
}
