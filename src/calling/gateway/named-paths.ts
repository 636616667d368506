// The paths that a call names, and where they lead.
import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { withHome } from "../../foundations/disk/user-folders.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { mapMarked } from "../../foundations/schema/values.ts";
import type { Input } from "../client/types.ts";
import type { Offer } from "./backend.ts";
import { takes } from "./marks.ts";

export interface NamedPath {
  /** The input that holds it. */
  name: string;
  path: string;
  /** Everywhere that a tool could take it to lead. It is empty if that cannot be known. */
  destinations: string[];
}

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
export function destinationOf(path: string, links = { left: MOST_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const place = join(destinationOf(dirname(path), links), basename(path));
    const target = targetOf(place);
    return target === undefined || links.left-- <= 0 ? place : destinationOf(from(dirname(place), target), links);
  }
}

/** A tool may drop `..` before it follows links or after, so a path can have two readings. */
export function destinationsOf(path: string, folder: string): string[] {
  // Some tools read `~name/` as that user's home.
  if (path.length > LONGEST_PATH || /^~[\w.-]+[\\/]/.test(path)) return [];
  const written = from(folder, withHome(path, process.env));
  return [...new Set([written, resolve(written)])].map((reading) => destinationOf(reading));
}

/** The values of the inputs that are marked as paths. An input that is left out counts as its default. */
export function namedPaths({ backend, command }: Offer, input: Input): NamedPath[] {
  if (!takes(command, "x-path")) return [];
  const named: NamedPath[] = [];
  const place = placeOf(command.input);
  const properties = place.parts.flatMap((part) => Object.entries(part.properties ?? {}));
  const defaults = properties.flatMap(([name, schema]) =>
    schema.default === undefined ? [] : [[name, schema.default]],
  );
  mapMarked({ ...Object.fromEntries(defaults), ...input }, place, "x-path", (value, steps) => {
    for (const path of [value].flat(2)) {
      if (typeof path !== "string") continue;
      named.push({ name: steps.join("."), path, destinations: destinationsOf(path, backend.folder) });
    }
    return value;
  });
  return named;
}
