// The diffs and notes that go with a plan. They are shown, and never journalled.
import { isUtf8 } from "node:buffer";
import { readFileSync, readlinkSync } from "node:fs";
import { encodePath } from "../../foundations/disk/paths.ts";
import { bulkFolderOf, runsLater } from "./attention.ts";
import type { FoundEntry, Listed } from "./changes.ts";
import type { Preview } from "./result.ts";

/** None of these limits applies to a change that makes code run later. */
const MOST = { files: 50, bytes: 1024 * 1024, lines: 40, columns: 400 };
/** Beyond this many edits, finding the shortest diff is slow, and the file is shown as rewritten. */
const MOST_EDITS = 2000;

const linesOf = (text: string, sign: string): string[] =>
  text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => sign + line);

async function diffLines(before: string, after: string): Promise<string[]> {
  const options = { context: 2, maxEditLength: MOST_EDITS };
  const patch = before && after && (await import("./diff.ts")).structuredPatch("", "", before, after, "", "", options);
  if (!patch) return [...linesOf(before, "-"), ...linesOf(after, "+")];
  return patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

/** Gives nothing for a file that cannot be shown as text. A script with a stray byte in it still runs, so it is shown. */
function textOf(found: FoundEntry | undefined, whole: boolean): string | undefined {
  if (!found?.entry.isFile() || found.entry.size === 0n) return "";
  if (!whole && found.entry.size > MOST.bytes) return undefined;
  try {
    const bytes = readFileSync(encodePath(found.at));
    return whole || (isUtf8(bytes) && !bytes.includes(0)) ? bytes.toString() : undefined;
  } catch {
    return undefined;
  }
}

function shortened(lines: string[]): string[] {
  const kept = lines
    .slice(0, MOST.lines)
    .map((line) => (line.length > MOST.columns ? `${line.slice(0, MOST.columns).toWellFormed()}…` : line));
  return lines.length > MOST.lines ? [...kept, `… ${lines.length - MOST.lines} more lines`] : kept;
}

function notesOn({ before, after, mode }: Listed): string[] {
  const octal = (bits: bigint | number): string => (Number(bits) & 0o7777).toString(8);
  if (after?.entry.isSymbolicLink()) return [`link to ${readlinkSync(encodePath(after.at))}`];
  const next = mode ?? after?.entry.mode;
  if (before && next !== undefined && octal(before.entry.mode) !== octal(next)) {
    return [`mode ${octal(before.entry.mode)} to ${octal(next)}`];
  }
  return !before && after?.entry.isFile() && after.entry.mode & 0o111n ? ["executable"] : [];
}

type Redact = (text: string) => string;

async function previewOf(listed: Listed, whole: boolean, redact: Redact): Promise<Preview | undefined> {
  const { change, before, after } = listed;
  const notes = notesOn(listed);
  // Only a file that will run is shown when it merely moves.
  const showsContent = change.kind === "rename" ? whole : change.kind !== "delete";
  const [old, next] = showsContent ? [textOf(before, whole), textOf(after, whole)] : ["", ""];
  let lines: string[] = [];
  if (old === undefined || next === undefined) notes.push(`${(after ?? before)?.entry.size} bytes, not shown`);
  else if (old !== next) lines = await diffLines(redact(old), redact(next));
  if (change.kind === "modify" && before?.entry.isFile() && after?.entry.isFile() && old !== undefined && old === next)
    notes.push("same content");
  if (!whole && notes.length === 0 && lines.length === 0) return undefined;
  return {
    path: change.path,
    ...(notes.length > 0 && { note: notes.join(", ") }),
    ...(lines.length > 0 && { diff: (whole ? lines : shortened(lines)).join("\n") }),
    ...(whole && { runsLater: true }),
  };
}

export async function previewsOf(changes: readonly Listed[], redact: Redact): Promise<Preview[]> {
  const previews: Preview[] = [];
  let ordinary = 0;
  for (const listed of changes) {
    const { path, type } = listed.change;
    const whole = type !== "folder" && runsLater(path);
    if (!whole && (ordinary >= MOST.files || listed.implied || bulkFolderOf(path))) continue;
    const preview = await previewOf(listed, whole, redact);
    if (preview) previews.push(preview);
    if (preview && !whole) ordinary++;
  }
  return previews;
}
