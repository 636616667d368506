import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { removeTree } from "../../foundations/disk/trees.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";
import type { Fixture } from "./fixture.ts";
import { shellLine } from "./shell.ts";
import { attempt, type Change, changesBetween, isPassing, type Snapshot, snapshot } from "./tree.ts";

/** Stands for a workspace's path in whatever is compared or reported. */
export const WORKSPACE = "<workspace>";

const FOLDERS = ["work", "home", "state", "tmp"];
const LONG_AGO = new Date("2020-01-01T00:00:00Z");

/** A copy of the fixture, with its own home, state and temporary folders. */
export class Workspace {
  readonly root: string;
  readonly work: string;
  /** The shell commands that have been run here. */
  history: string[] = [];
  /** One of them was a real run. */
  hasState = false;
  readonly #fixture: Fixture | undefined;
  readonly #links: ReadonlyMap<string, string>;

  constructor(root: string, fixture: Fixture | undefined, links: ReadonlyMap<string, string>) {
    this.root = root;
    this.work = join(root, "work");
    this.#fixture = fixture;
    this.#links = links;
    this.reset();
  }

  reset(): void {
    this.remove();
    const folders = FOLDERS.map((name) => join(this.root, name));
    for (const folder of folders) mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#fixture?.copyTo(this.work);
    for (const [name, target] of this.#links) attempt(() => symlinkSync(target, join(this.work, name)));
    // The clock of a filesystem is too coarse to tell our writes from those of a quick tool.
    for (const folder of folders) utimesSync(folder, LONG_AGO, LONG_AGO);
    this.history = [...this.#links].map(([name, target]) => shellLine(["ln", "-s", target, name]));
    this.hasState = false;
  }

  get environment(): Environment {
    const inside = (name: string): string => join(this.root, name);
    return { HOME: inside("home"), SOBRE_STATE: inside("state"), TMPDIR: inside("tmp"), PWD: this.work };
  }

  snapshot(): Snapshot {
    return snapshot(this.root);
  }

  changesSince(before: Snapshot): Change[] {
    const isScratch = (change: Change): boolean => isPassing(change) && /^(?:tmp|home)\b/.test(change.path);
    return changesBetween(before, this.snapshot()).filter((change) => !isScratch(change));
  }

  remove(): void {
    attempt(() => removeTree(this.root));
  }
}

/** The changes that are a command's effects, as against its journal, caches and scratch files. */
export const isEffect = (path: string): boolean => /^(?:work|home)\/(?!\.cache\b|\.local(?:$|\/state\b))/.test(path);

/** Where a dry run may keep the files that a program staged, and the folders that lead there. */
export const isStaging = ({ path }: Change): boolean =>
  path === "home/.cache" || path === "home/.cache/sobre" || `${path}/`.startsWith("home/.cache/sobre/stages/");

export const isInWork = ({ path }: Change): boolean => /^work(?:\/|$)/.test(path);

export function describeChanges(changes: readonly Change[]): string {
  const places: Record<string, string> = { work: ".", home: "~", state: "$SOBRE_STATE", tmp: "$TMPDIR" };
  const named = changes
    .slice(0, 3)
    .map(({ path, how }) => `${how} ${path.replace(/^\w+/, (top) => places[top] ?? top)}`);
  return named.join(", ") + (changes.length > 3 ? ` and ${changes.length - 3} more` : "");
}
