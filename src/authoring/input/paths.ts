// Inputs that are marked as paths. No shell expands `~` in `--dest=~/x`, a variable, a document or a config file.
import { lstatSync } from "node:fs";
import type { Flag } from "../../foundations/contract/flags.ts";
import { withHome } from "../../foundations/disk/user-folders.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { mapMarked } from "../../foundations/schema/values.ts";
import type { Host } from "../run/host.ts";
import { usageError } from "./usage.ts";

const TILDE = process.platform === "win32" ? /^~[^/\\]*/ : /^~[^/]*/;

export function expandHome(path: string, label: string, env: Host["env"]): string {
  if (!path.startsWith("~")) return path;
  const head = TILDE.exec(path)?.[0] as string;
  const isHere = lstatSync(head, { throwIfNoEntry: false }) !== undefined;
  if (head === "~" && !isHere) return withHome(path, env);
  // `~$report.docx` and `~notes.txt` are files' names, but `~ana/photos` was meant as someone's home.
  const isUser = !isHere && /^~[a-z_][\w.-]*\/|^~[a-z_][\w-]*$/i.test(path);
  if (head !== "~" && !isUser) return path;
  // A shell's `*` gives `~` for a file of that name, which must never be taken for the home folder.
  throw usageError(
    'In {flag}, "{name}" could be a home folder or a name in this folder.',
    { flag: label, name: head },
    "Write the whole path, or ./{name} for the name in this folder.",
  );
}

const pathHolders = new WeakMap<Flag, boolean>();

/** Most inputs have no path, and this is cheaper at start-up than walking the schema. A worker asks on every call. */
function mayHoldPaths(flag: Flag): boolean {
  if (!pathHolders.has(flag)) pathHolders.set(flag, /"x-path"|"\$ref"/.test(JSON.stringify(flag.schema)));
  return pathHolders.get(flag) as boolean;
}

/** An input's value, with each of its paths changed. */
export function mapPaths(value: unknown, flag: Flag, change: (path: string) => string): unknown {
  if (!mayHoldPaths(flag)) return value;
  const within = (part: unknown): unknown => {
    if (typeof part === "string") return flag.literals.includes(part) ? part : change(part);
    if (Array.isArray(part)) return part.map(within);
    return isObject(part) ? Object.fromEntries(Object.entries(part).map(([key, one]) => [key, within(one)])) : part;
  };
  return mapMarked(value, placeOf(flag.root).at(flag.property), "x-path", within);
}

export function expandPaths(value: unknown, flag: Flag, label: string, env: Host["env"]): unknown {
  return mapPaths(value, flag, (path) => {
    // An unset shell variable would otherwise stand for the working folder.
    if (path === "" && flag.schema.default !== "") throw usageError("{flag} is an empty path.", { flag: label });
    return expandHome(path, label, env);
  });
}
