// What a small write puts in a file, and what it replaces. A plan holds the bytes until it is approved, and from then
// on the vault does. Journals of 0.1.0 hold the bytes themselves.
import { isUtf8 } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { encodePath } from "../../foundations/disk/paths.ts";
import type { StashContext } from "../mutations/declaration.ts";
import { makeFolder } from "../operations/durable-folders.ts";
import { entryAt } from "./inspect.ts";
import { syncAll } from "./relocate.ts";
import type { Content } from "./steps.ts";

export const contentOf = (bytes: Buffer): Content =>
  isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };

/** The name of these bytes in a vault. */
export const digestOf = (bytes: Buffer): string =>
  process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");

export function bytesOf(content: Content, vault: string): Buffer {
  if ("stashed" in content) return readFileSync(`${vault}/${content.stashed}`);
  return "text" in content ? Buffer.from(content.text) : Buffer.from(content.base64, "base64");
}

export function holds(path: string, content: Content): boolean {
  const entry = entryAt(path);
  if (!entry?.isFile()) return false;
  const found = (): Buffer => readFileSync(encodePath(path));
  if ("stashed" in content) return entry.size === content.size && digestOf(found()) === content.stashed;
  const bytes = bytesOf(content, "");
  return entry.size === bytes.length && found().equals(bytes);
}

export function putInVault(bytes: Buffer, name: string, vault: string): void {
  makeFolder(vault, { mode: 0o700 });
  writeFileSync(`${vault}/${name}`, bytes);
  syncAll([`${vault}/${name}`, vault]);
}

/** Text with a secret in it stays with its step: the journal takes the secret out, and the vault would keep it. */
export function stashed(content: Content, { vault, holdsSecret }: StashContext): Content {
  if ("stashed" in content || ("text" in content && holdsSecret(content.text))) return content;
  const bytes = bytesOf(content, vault);
  const name = digestOf(bytes);
  putInVault(bytes, name, vault);
  return { stashed: name, size: bytes.length };
}
