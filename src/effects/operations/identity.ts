// What must be the same for two calls with one key to be the same operation.
import { createHash } from "node:crypto";
import { readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import { chunkBuffer, chunksOf } from "../../foundations/disk/chunks.ts";
import { createBreather } from "./breather.ts";

/** Where a path leads, whether or not it exists yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? resolve(path) : join(realPath(parent), basename(path));
  }
}

/**
 * The digest of a file, or of the names and files in a folder. `outputs` are left out of a folder, with the files
 * that SQLite keeps beside them, since the operation itself changes them.
 */
export async function digestContent(given: string, outputs: readonly string[], signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  const buffer = chunkBuffer();
  const breathe = createBreather();
  const root = Buffer.from(realPath(given));

  async function addFile(path: Buffer): Promise<void> {
    const content = createHash("sha256");
    for (const chunk of chunksOf(path, buffer)) {
      content.update(chunk);
      await breathe();
      signal.throwIfAborted();
    }
    hash.update(path.subarray(root.length)).update(`\0${content.digest("hex")}`);
  }

  async function add(path: Buffer, isLink: boolean): Promise<void> {
    try {
      const stats = statSync(path);
      if (stats.isFile()) return await addFile(path);
      if (isLink) return void hash.update(path.subarray(root.length)).update(`\0${readlinkSync(path)}\0`);
      if (!stats.isDirectory() && path === root) {
        const message = "{path} is not a file or a folder, so a retry could not be told from new input.";
        throw failure("INVALID_ARGUMENTS", message, { values: { path: given } });
      }
      if (!stats.isDirectory()) return;
      const entries = readdirSync(path, { encoding: "buffer", withFileTypes: true });
      for (const entry of entries.sort((a, b) => Buffer.compare(a.name, b.name))) {
        const child = Buffer.concat([path, Buffer.from(sep), entry.name]);
        const isOutput = outputs.includes(child.toString().replace(/-(wal|shm|journal)$/, ""));
        if (!isOutput) await add(child, entry.isSymbolicLink());
      }
    } catch (error) {
      // Reporting a missing or unreadable input is left to the plan, which has the command's own words for it.
      const { syscall, code } = error as NodeJS.ErrnoException;
      if (!syscall) throw error;
      hash.update(path.subarray(root.length)).update(`\0${code}\0`);
    }
  }

  await add(root, false);
  return hash.digest("hex");
}
