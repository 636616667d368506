// Extended attributes, which hold access lists and tags. Node.js cannot reach them, so an addon does.
import { createRequire } from "node:module";
import type * as Addon from "@napi-rs/xattr";

const require = createRequire(import.meta.url);

let loaded: { addon: typeof Addon | undefined } | undefined;

/** Gives nothing where the addon has no build, as on Windows, or is not installed, as beside a bundled tool. */
export function attributesAddon(): typeof Addon | undefined {
  try {
    loaded ??= { addon: require("@napi-rs/xattr") };
  } catch {
    loaded = { addon: undefined };
  }
  return loaded.addon;
}

/** Some attributes are not the user's to set, and some filesystems have none. */
function ifAllowed(work: () => void): void {
  try {
    work();
  } catch {}
}

/** The addon takes a path only as text, so a name that is not UTF-8 is passed over. */
export function copyAttributes(from: string, to: string): void {
  const addon = from.isWellFormed() && to.isWellFormed() ? attributesAddon() : undefined;
  ifAllowed(() => {
    for (const name of addon?.listAttributesSync(from) ?? []) {
      // Like the set-uid bit, this one gives a program rights, which new bytes must not inherit.
      if (name === "security.capability") continue;
      ifAllowed(() => addon?.setAttributeSync(to, name, addon.getAttributeSync(from, name) as Buffer));
    }
  });
}

/** The attributes that a user can set: tags and access lists. An overlay's own notes are left out. */
const USERS_OWN = /^(?:user\.(?!overlay\.)|system\.posix_acl_)/;

/** Each of the user's attributes of an entry, as one text of its name and its value. */
export function attributesOf(path: string): string[] {
  const addon = path.isWellFormed() ? attributesAddon() : undefined;
  const found: string[] = [];
  ifAllowed(() => {
    for (const name of addon?.listAttributesSync(path) ?? []) {
      if (USERS_OWN.test(name)) found.push(`${name}=${addon?.getAttributeSync(path, name)?.toString("base64")}`);
    }
  });
  return found.sort();
}
