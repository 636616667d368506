import { lstatSync } from "node:fs";
import { encodePath } from "sobre/files";
import { append, Copies, type Sized } from "./copies.ts";
import { entriesOf, folderId, type Name, nameWith, within } from "./media-files.ts";
import { fold, type Shot } from "./shots.ts";

/** A name in a folder of the archive, and the file that has it or will have it. */
interface Holder extends Name {
  path: string;
  isFile: boolean;
}

const sized = ({ path }: Holder): Sized => ({ path, size: lstatSync(encodePath(path)).size });

// `IMG_1.xmp` would describe any `IMG_1` beside it, so it cannot share its stem with a stranger.
const ownsStem = ({ kind, ending }: Name): boolean => kind === "sidecar" && ending.lastIndexOf(".") === 0;
const clash = (a: Name, b: Name): boolean => fold(a.ending) === fold(b.ending) || ownsStem(a) || ownsStem(b);

/** One folder of the destination, as it will be once the plan so far is applied. */
export class ArchiveFolder {
  readonly id: string | undefined;
  readonly #signal: AbortSignal;
  readonly #byStem = new Map<string, Holder[]>();
  /** A Takeout sidecar's name need not begin with its stem, so whole names are kept too. */
  readonly #names = new Set<string>();
  /** Where the search for each name stands, so that a thousand namesakes do not start from the first a thousand times. */
  readonly #searches = new Map<string, { number: number; passed: Copies }>();

  constructor(path: string, signal: AbortSignal) {
    this.id = folderId(path);
    this.#signal = signal;
    for (const { entry, ...name } of this.id ? entriesOf(path) : []) {
      append(this.#byStem, fold(name.stem), { ...name, path: within(path, name.name), isFile: entry.isFile() });
      this.#names.add(fold(name.name));
    }
  }

  /** The first of "", "-2", "-3"… that frees all the shot's names, or its twins if they hold those names already. */
  async place(shot: Shot): Promise<{ suffix: string; twins: string[] | undefined }> {
    const key = fold(shot.map(({ stem, ending }) => stem + ending).join("/"));
    let search = this.#searches.get(key);
    for (;;) {
      const suffix = search ? `-${search.number}` : "";
      const beside = shot.map((file) => this.#byStem.get(fold(file.stem + suffix)) ?? []);
      const isTaken = (file: Name, at: number): boolean =>
        this.#names.has(fold(nameWith(file, suffix))) || (beside[at] ?? []).some((holder) => clash(file, holder));
      if (!shot.some(isTaken)) {
        return { suffix, twins: await search?.passed.find(shot) };
      }
      search ??= { number: 1, passed: new Copies(this.#signal) };
      this.#searches.set(key, search);
      search.number++;
      search.passed.add([...new Set(beside.flat())].filter((holder) => holder.isFile).map(sized));
    }
  }

  take(shot: Shot, suffix: string): void {
    for (const file of shot) {
      append(this.#byStem, fold(file.stem + suffix), { ...file, isFile: true });
      this.#names.add(fold(nameWith(file, suffix)));
    }
  }
}
