// Paths here are latin1 strings, one character a byte, so that names which are not UTF-8 survive.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname } from "node:path";

export interface Entry {
  /** Relative to the tree's root, with `/` between names. */
  path: string;
  stats: fs.Stats;
}

export interface FileState {
  kind: "folder" | "text" | "binary" | "other";
  content: string;
  /** Changes when the file is written again with the same bytes, or gets another mode. */
  stamp: string;
  /** A folder's time moves even if what was made in it is gone again. */
  time?: number;
}

export type Snapshot = Map<string, FileState>;

export interface Change {
  path: string;
  how: "created" | "changed" | "removed" | "made and removed something in";
}

export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
const asText = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
export const at = (root: string, path: string): Buffer => Buffer.from(`${asBytes(root)}/${path}`, "latin1");

/** Gives nothing for what is unreadable or has just gone: fixtures hold such things on purpose. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Parents come before their children. Links are not followed. */
export function* walk(root: string, folder = ""): Generator<Entry> {
  for (const name of attempt(() => fs.readdirSync(at(root, folder), "latin1"))?.sort() ?? []) {
    const path = folder + name;
    const stats = attempt(() => fs.lstatSync(at(root, path)));
    if (stats) yield { path, stats };
    if (stats?.isDirectory()) yield* walk(root, `${path}/`);
  }
}

function stateOf(root: string, { path, stats }: Entry): FileState {
  if (stats.isDirectory()) return { kind: "folder", content: "", stamp: `${stats.mode}`, time: stats.mtimeMs };
  const stamp = `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
  const bytes = stats.isFile() ? attempt(() => fs.readFileSync(at(root, path))) : undefined;
  if (!bytes) return { kind: "other", content: attempt(() => fs.readlinkSync(at(root, path))) ?? "", stamp };
  return {
    kind: bytes.includes(0) ? "binary" : "text",
    content: createHash("sha1").update(bytes).digest("hex"),
    stamp,
  };
}

export function snapshot(root: string): Snapshot {
  return new Map([...walk(root)].map((entry) => [asText(entry.path), stateOf(root, entry)]));
}

/** Something was made in a folder, and is gone again. */
export const isPassing = ({ how }: Change): boolean => how === "made and removed something in";

export function changesBetween(before: Snapshot, after: Snapshot): Change[] {
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
  const lasting = paths.flatMap((path): Change[] => {
    const old = before.get(path);
    const now = after.get(path);
    if (!old || !now) return [{ path, how: old ? "removed" : "created" }];
    return old.content === now.content && old.stamp === now.stamp ? [] : [{ path, how: "changed" }];
  });
  const explained = new Set(lasting.flatMap(({ path }) => [path, dirname(path)]));
  const passing = paths.filter((path) => !explained.has(path) && before.get(path)?.time !== after.get(path)?.time);
  return [...lasting, ...passing.map((path): Change => ({ path, how: "made and removed something in" }))];
}

/** The files that hold any of these texts. */
export function filesHolding(root: string, texts: readonly string[]): string[] {
  return [...walk(root)]
    .filter(({ path, stats }) => {
      const bytes = stats.isFile() ? attempt(() => fs.readFileSync(at(root, path))) : undefined;
      return texts.some((text) => bytes?.includes(text));
    })
    .map(({ path }) => asText(path));
}
