// Which files one caller can reach: those inside its roots, apart from the gateway's own.
import { REACH } from "../../foundations/contract/reach.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { canCover } from "../../foundations/sandbox/cover.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { Input } from "../client/types.ts";
import type { Backend, Offer } from "./backend.ts";
import { coverFor, stampOf } from "./covering.ts";
import type { Detours } from "./detours.ts";
import { marksPaths, takes } from "./marks.ts";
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

function notAllowed(message: string, { name, path }: NamedPath, hint?: string): Error {
  return refusal("NOT_ALLOWED", message, { values: { name, path: excerpt(path) }, hint });
}

/** Tells the caller that the hidden files only look empty. */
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
    const needsCover = marksPaths(backend.manifest) && !declares(backend, REACH.hidden) && backend.reopen && canCover();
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
    return this.#detours.to(backend, roots, { changes: () => ({ prefix: [], env }) });
  }

  #covered(offer: Offer): Backend {
    const { backend, command } = offer;
    const roots = this.#roots?.folders ?? destinationsOf(".", backend.folder);
    return this.#detours.to(backend, JSON.stringify([command.effect === "read", roots]), {
      stamp: () => stampOf(this.#own),
      changes: () => ({ prefix: coverFor(offer, this.#own, roots), env: this.#rootsFor(backend) }),
    });
  }
}
