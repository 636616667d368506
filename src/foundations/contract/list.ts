import type { CommandManifest } from "./manifest.ts";

/** `list` is optional in a manifest, so the shape of the output counts too. */
export const isList = ({ list, item, output }: CommandManifest): boolean =>
  list ?? (item !== undefined && `${Object.keys(output.properties ?? {})}` === "items");
