// Keeps the inputs that a tool marks as paths inside some folders.
import { realpathSync, statSync } from "node:fs";
import { failure } from "../../foundations/contract/failure.ts";
import { isWithin } from "../../foundations/disk/paths.ts";
import { refusal } from "../client/errors.ts";
import { excerpt } from "../client/results.ts";
import type { Offer } from "./backend.ts";
import { marksPaths } from "./marks.ts";
import { destinationsOf, type NamedPath } from "./named-paths.ts";
import { isAboutOperations } from "./own-keys.ts";

export class Roots {
  /** Their real paths. */
  readonly folders: readonly string[];

  constructor(folders: readonly string[]) {
    this.folders = folders.map((folder) => {
      if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
      throw failure("INVALID_ARGUMENTS", "The root {folder} is not a folder.", { values: { folder: excerpt(folder) } });
    });
  }

  /** Throws for a call that leads outside every root. One that names no path works on the tool's own folder. */
  check({ backend, command }: Offer, named: readonly NamedPath[]): void {
    const outside = named.find(({ destinations }) => !this.#holdAll(destinations));
    if (outside) {
      throw refusal("NOT_ALLOWED", "{name} leads outside the folders that are served: {path}", {
        values: { name: outside.name, path: excerpt(outside.path), roots: this.folders.join(", ") },
        hint: this.folders.length > 0 ? "Paths must stay inside {roots}." : "This caller has no roots.",
      });
    }
    if (named.length > 0 || isAboutOperations(command)) return;
    if (!marksPaths(backend.manifest) || this.#holdAll(destinationsOf(".", backend.folder))) return;
    throw refusal("NOT_ALLOWED", "The call names no path, and {tool} works in a folder that is not served.", {
      values: { tool: backend.manifest.name, roots: this.folders.join(", ") },
      hint: "Name a path inside {roots}, or have the tool started in such a folder.",
    });
  }

  #holdAll(places: readonly string[]): boolean {
    return places.length > 0 && places.every((place) => this.folders.some((root) => isWithin(place, root)));
  }
}
