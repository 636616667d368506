// Staging on a whole copy of the root, which behaves in every way as the root would.
import { type BigIntStats, mkdirSync } from "node:fs";
import { visitUnder } from "../disk/trees.ts";
import { type Confinement, confine } from "./confine.ts";
import { sandboxError } from "./errors.ts";
import type { Staging } from "./staging.ts";

/** What the command could not have read, and the devices that stand in for hidden files. */
const HARMLESS = /: Permission denied$|cannot create special file|^$/;
const TARGET = "/dev/sobre-copy";

const markOf = ({ ino, ctimeNs, mtimeNs }: BigIntStats): string => `${ino} ${ctimeNs} ${mtimeNs}`;

/** The copy is made inside the sandbox, so that it holds nothing that is hidden there. */
async function copyRoot(root: string, tree: string, { hostEnv, hidden, signal }: Confinement): Promise<void> {
  let said = "";
  const onOutput = (chunk: Buffer): void => {
    said += chunk;
  };
  const options = { cwd: "/", hostEnv, hidden, signal, env: { LC_ALL: "C" }, onOutput };
  const mounts = ["--ro-bind", root, root, "--bind", tree, TARGET];
  const exitCode = await confine(["cp", "-a", `${root}/.`, TARGET], options, { mounts });
  const reason = exitCode > 1 ? `cp exited with ${exitCode}` : said.split("\n").find((line) => !HARMLESS.test(line));
  if (exitCode === 0 || reason === undefined) return;
  throw sandboxError("STAGE_FAILED", "{root} could not be copied for the command: {reason}", {
    values: { root, reason },
  });
}

export async function copyStaging(root: string, folder: string, options: Confinement): Promise<Staging> {
  const tree = `${folder}/tree`;
  mkdirSync(tree);
  await copyRoot(root, tree, options);
  const marks = new Map<string, string>();
  visitUnder(tree, (path, entry) => marks.set(path.slice(tree.length + 1), markOf(entry)));
  return {
    method: "copy",
    tree,
    additions: { mounts: ["--bind", tree, root] },
    isUntouched: (path, entry) => marks.get(path) === markOf(entry),
    removedFrom: (folders) =>
      [...marks.keys()].filter((path) => {
        const cut = path.lastIndexOf("/");
        return folders.get(path.slice(0, Math.max(cut, 0)))?.has(path.slice(cut + 1)) === false;
      }),
  };
}
