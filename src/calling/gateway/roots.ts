// Keeps the inputs that a tool marks as paths inside some folders.
import { readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { withHome } from "../../foundations/disk/user-folders.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { mapMarked } from "../../foundations/schema/values.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { Input } from "../client/types.ts";
import type { Offer } from "./backend.ts";
import { takes } from "./marks.ts";
import { isAboutOperations } from "./own-keys.ts";

const MOST_LINKS = 40;
const LONGEST_PATH = 4096;

/** Unlike `resolve`, this keeps each `..`, whose meaning depends on the links before it. */
const from = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}${sep}${path}`);

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

/** Where the system would go for a path, even if its end is not there yet or is a link to nothing. */
function destinationOf(path: string, links = { left: MOST_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const place = join(destinationOf(dirname(path), links), basename(path));
    const target = targetOf(place);
    return target === undefined || links.left-- <= 0 ? place : destinationOf(from(dirname(place), target), links);
  }
}

export class Roots {
  readonly #folders: string[];

  constructor(folders: readonly string[]) {
    this.#folders = folders.map((folder) => {
      if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
      throw failure("INVALID_ARGUMENTS", "The root {folder} is not a folder.", { values: { folder: excerpt(folder) } });
    });
  }

  /** Throws for a call that leads outside every root. One that names no path works on the tool's own folder. */
  check(offer: Offer, input: Input): void {
    const { backend, command } = offer;
    if (this.#checkPaths(offer, input) > 0 || isAboutOperations(command)) return;
    const worksOnFiles = backend.manifest.commands.some((one) => takes(one, "x-path"));
    if (!worksOnFiles || this.#holds(".", backend.folder)) return;
    throw refusal("NOT_ALLOWED", "The call names no path, and {tool} works in a folder that is not served.", {
      values: { tool: backend.manifest.name, roots: this.#folders.join(", ") },
      hint: "Name a path inside {roots}, or have the tool started in such a folder.",
    });
  }

  /** Gives the number of paths. An input that is left out counts as its default. */
  #checkPaths({ backend, command }: Offer, input: Input): number {
    if (!takes(command, "x-path")) return 0;
    let count = 0;
    const place = placeOf(command.input);
    const properties = place.parts.flatMap((part) => Object.entries(part.properties ?? {}));
    const defaults = properties.flatMap(([name, schema]) =>
      schema.default === undefined ? [] : [[name, schema.default]],
    );
    mapMarked({ ...Object.fromEntries(defaults), ...input }, place, "x-path", (value, steps) => {
      for (const path of [value].flat(2)) {
        if (typeof path !== "string") continue;
        count++;
        if (this.#holds(path, backend.folder)) continue;
        throw refusal("NOT_ALLOWED", "{name} leads outside the folders that are served: {path}", {
          values: { name: steps.join("."), path: excerpt(path), roots: this.#folders.join(", ") },
          hint: "Paths must stay inside {roots}.",
        });
      }
      return value;
    });
    return count;
  }

  /** A tool may drop `..` before it follows links or after. Both readings must be inside. */
  #holds(path: string, folder: string): boolean {
    // Some tools read `~name/` as that user's home.
    if (path.length > LONGEST_PATH || /^~[\w.-]+[\\/]/.test(path)) return false;
    const written = from(folder, withHome(path, process.env));
    return [...new Set([written, resolve(written)])].every((reading) => {
      const destination = destinationOf(reading);
      return this.#folders.some((root) => isWithin(destination, root));
    });
  }
}
