// Which files one caller can reach: those inside its roots, apart from the gateway's own.
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { REACH } from "../../foundations/contract/reach.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { canCover, coveringLine } from "../../foundations/sandbox/cover.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { Input } from "../client/types.ts";
import type { Backend, Offer } from "./backend.ts";
import type { Detours } from "./detours.ts";
import { takes } from "./marks.ts";
import { destinationsOf, type NamedPath, namedPaths } from "./named-paths.ts";
import { warned } from "./order.ts";
import type { OwnFiles } from "./own-files.ts";
import { isAboutOperations } from "./own-keys.ts";
import { Roots } from "./roots.ts";

const declares = ({ manifest }: Backend, variable: string): boolean => manifest.env?.includes(variable) === true;

/** The first path that is one of `own`, or is inside one. */
const leadingInto = (named: readonly NamedPath[], own: readonly string[]): NamedPath | undefined =>
  named.find(({ destinations }) => destinations.some((place) => own.some((path) => isWithin(place, path))));

/** The first path that is a folder above one of `own`. */
const holding = (named: readonly NamedPath[], own: readonly string[]): NamedPath | undefined =>
  named.find(({ destinations }) => destinations.some((place) => own.some((path) => isWithin(path, place))));

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

function notAllowed(message: string, { name, path }: NamedPath, hint?: string): Error {
  return refusal("NOT_ALLOWED", message, { values: { name, path: excerpt(path) }, hint });
}

/** What looks empty must not pass for the truth. */
function withWarning(backend: Backend, { path }: NamedPath): Backend {
  const warning = `FILES_HIDDEN: The gateway's own files in ${excerpt(path)} look empty, and cannot be changed.`;
  return { ...backend, send: async (...call) => warned(await backend.send(...call), warning) };
}

export class Reach {
  readonly #roots: Roots | undefined;
  readonly #own: OwnFiles;
  readonly #allOwn: readonly string[];
  readonly #detours: Detours;

  constructor(roots: readonly string[] | undefined, own: OwnFiles, detours: Detours) {
    this.#roots = roots && new Roots(roots);
    this.#own = own;
    this.#allOwn = [...own.files, ...own.state];
    this.#detours = detours;
  }

  /** Gives the backend that can safely make a call, which is mostly the offer's own. Throws if there is none. */
  backendFor(offer: Offer, input: Input): Backend {
    const { backend, command } = offer;
    if (!this.#roots && this.#allOwn.length === 0) return backend;
    const named = namedPaths(offer, input);
    this.#roots?.check(offer, named);
    const closed = leadingInto(named, this.#allOwn);
    if (closed) throw notAllowed("{name} is one of the gateway's own files: {path}", closed);

    if (isAboutOperations(command) && command.path[1] === "resume") return this.#forResuming(offer);
    const keepsAway = declares(backend, REACH.hidden);
    // An effect needs the state, so that cannot be hidden from it.
    const aboveState = command.effect !== "read" && !keepsAway && holding(named, this.#own.state);
    if (aboveState) {
      const hint = "Name a folder inside it, or start the gateway with SOBRE_STATE somewhere else.";
      throw notAllowed("{name} holds Sobre's state, which this command could change: {path}", aboveState, hint);
    }
    const isImplied = named.length === 0 && takes(command, "x-path");
    const folders = isImplied
      ? [{ name: "The call", path: ".", destinations: destinationsOf(".", backend.folder) }]
      : named;
    const parent = holding(folders, this.#allOwn);
    // Without a sandbox, a wrapped program would be handed the folder whatever its tool has promised.
    if (!parent || (keepsAway && (isImplied || canCover()))) return this.#withRoots(backend);

    if (!backend.reopen || !canCover()) {
      const hint = "Name a folder inside it. There is no sandbox here to hide those files.";
      throw notAllowed("{name} leads to a folder that holds the gateway's own files: {path}", parent, hint);
    }
    return isImplied ? this.#covered(offer) : withWarning(this.#covered(offer), parent);
  }

  /** The steps of an interrupted operation may be about any folder. */
  #forResuming(offer: Offer): Backend {
    const { backend } = offer;
    const worksOnFiles = backend.manifest.commands.some((one) => takes(one, "x-path"));
    const needsCover = worksOnFiles && !declares(backend, REACH.hidden) && backend.reopen && canCover();
    return needsCover ? this.#covered(offer) : this.#withRoots(backend);
  }

  #rootsFor(backend: Backend): Record<string, string> {
    return this.#roots && declares(backend, REACH.roots) ? { [REACH.roots]: JSON.stringify(this.#roots.folders) } : {};
  }

  /** A tool that reads beyond the paths that it is given, as git does, asks to be told the caller's roots. */
  #withRoots(backend: Backend): Backend {
    const env = this.#rootsFor(backend);
    const roots = env[REACH.roots];
    if (roots === undefined || roots === backend.env?.[REACH.roots] || !backend.reopen) return backend;
    return this.#detours.to(backend, roots, () => ({ stamp: "", changes: () => ({ prefix: [], env }) }));
  }

  #covered({ backend, command }: Offer): Backend {
    const { files, sources, state } = this.#own;
    const roots = this.#roots?.folders ?? destinationsOf(".", backend.folder);
    const readOnly = sources.get(backend.manifest.name) ?? [];
    const closed = command.effect === "read" ? this.#allOwn : files;
    return this.#detours.to(backend, JSON.stringify([closed.length, roots]), () => {
      // A mount goes with its file, so one that has been replaced or made since needs new processes.
      const inodes = closed.map((path) => statSync(path, { throwIfNoEntry: false })?.ino);
      const changes = () => {
        const present = closed.filter((_, index) => inodes[index] !== undefined);
        const outermost = present.filter((path) => !foldersAbove(path).some((folder) => present.includes(folder)));
        const above = new Set([...files, ...state].filter((path) => existsSync(path)).flatMap(foldersAbove));
        const prefix = coveringLine({
          hidden: outermost.filter((path) => !readOnly.includes(path)),
          readOnly: outermost.filter((path) => readOnly.includes(path)),
          pinned: [...above].filter((folder) => roots.some((root) => isWithin(folder, root))),
        });
        return { prefix, env: this.#rootsFor(backend) };
      };
      return { stamp: inodes.join(), changes };
    });
  }
}
