// A changed file is replaced by a new one. A program that has the old one open would write on in the vault, and a
// database's locks do not reach into the sandbox, so either way its work would be lost.
import type { BigIntStats } from "node:fs";
import { pathFields, type TreeStep } from "../../effects/files/index.ts";
import { pathOf } from "../../foundations/disk/paths.ts";
import { visitFrom } from "../../foundations/disk/trees.ts";
import { fileIdOf, filesInUse } from "../../foundations/process/writers.ts";

/** A file that the step would replace or delete while another program is using it. A renamed file stays the same file. */
export function displacedInUse({ tree }: TreeStep): { path: string; pid: string } | undefined {
  const renamed = new Set(tree.puts.map(({ slot }) => slot));
  const displaced = tree.takes.filter(({ slot }) => !renamed.has(slot));
  if (displaced.length === 0) return undefined;
  const inUse = filesInUse();
  let found: { path: string; pid: string } | undefined;
  function look(path: string, entry: BigIntStats): void {
    const pid = entry.isFile() ? inUse.get(fileIdOf(entry)) : undefined;
    if (pid !== undefined) found ??= { path: pathFields("path", path).path, pid };
  }
  for (const piece of displaced) visitFrom(pathOf("path", piece), look);
  return found;
}
