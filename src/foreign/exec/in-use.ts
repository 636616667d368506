// A changed file is replaced by a new one, and the old one goes to the vault. So would the work of another program that
// is still using it. A database's locks do not reach into the sandbox, so they do not prevent that.
import { pathFields, type TreeStep } from "../../effects/files/index.ts";
import { chunksOf } from "../../foundations/disk/chunks.ts";
import { encodePath, pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry, visitFrom } from "../../foundations/disk/trees.ts";
import { fileIdOf, filesInUse } from "../../foundations/process/writers.ts";

export interface Use {
  message: string;
  values: Record<string, string>;
  hint: string;
}

/** How SQLite's write-ahead log and its rollback journal start while they are part of their database. */
const LIVE_LOG = /^(?:377f068[23]|d9d505f9)/;

const shown = (path: string): string => pathFields("path", path).path;

/** A renamed file stays the same file, so it does not count. */
function byProcess({ tree }: TreeStep): Use | undefined {
  const renamed = new Set(tree.puts.map(({ slot }) => slot));
  const displaced = tree.takes.filter(({ slot }) => !renamed.has(slot));
  if (displaced.length === 0) return undefined;
  const inUse = filesInUse();
  let values: Use["values"] | undefined;
  for (const piece of displaced) {
    visitFrom(pathOf("path", piece), (path, entry) => {
      const pid = inUse.get(fileIdOf(entry));
      if (pid !== undefined) values ??= { path: shown(path), pid };
    });
  }
  const message = "{path} is in use by process {pid}, whose later writes there would be lost.";
  return values && { message, values, hint: "Stop that program, or have it leave that folder, and try again." };
}

function isLiveLog(path: string): boolean {
  try {
    if (!exactEntry(path)?.isFile()) return false;
    const [start] = chunksOf(encodePath(path), Buffer.alloc(4));
    return LIVE_LOG.test(start?.toString("hex") ?? "");
  } catch {
    // Its name is too long to exist, or it is not ours to read.
    return false;
  }
}

/** A writer that was killed leaves its last commits in a log, which would damage any other version of the database. */
function byLog({ tree }: TreeStep): Use | undefined {
  const taken = new Set(tree.takes.map((piece) => pathOf("path", piece)));
  for (const path of taken) {
    const log = [`${path}-wal`, `${path}-journal`].find((one) => !taken.has(one) && isLiveLog(one));
    if (log === undefined) continue;
    return {
      message: "The SQLite database {path} has changes in {log}, and would be parted from them.",
      values: { path: shown(path), log: shown(log) },
      hint: "Run any query on it with sqlite3, which moves them into the database, and try again.",
    };
  }
  return undefined;
}

/** Says why the step would cost another program its work, if it would. */
export const otherUseOf = (step: TreeStep): Use | undefined => byProcess(step) ?? byLog(step);
