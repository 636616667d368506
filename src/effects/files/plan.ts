import { pathFields } from "../../foundations/disk/paths.ts";
import { requireTwin } from "./delete.ts";
import { about, type ErrorContext } from "./errors.ts";
import { entryAt } from "./inspect.ts";
import { Preflight } from "./preflight.ts";
import type { Content, DeleteStep, MoveStep, TwinStep, WriteStep } from "./steps.ts";

const fs = process.getBuiltinModule("node:fs");
const { isUtf8 } = process.getBuiltinModule("node:buffer");

/** The journal holds what is written, and what it replaces. */
const LARGEST_WRITE = 64 * 1024 * 1024;

export interface WriteOptions {
  /** Replaces the file if there is one, provided that it still holds what the plan saw. Undo puts that back. */
  replace?: boolean;
  /** The default is the mode of the replaced file, or else the usual one for a new file. */
  mode?: number;
}

/** Each method looks, changes nothing, and gives a step or throws the error that the real run would meet. */
export interface FilePlan {
  move(from: string, to: string): MoveStep;
  write(path: string, content: string | Uint8Array, options?: WriteOptions): WriteStep;
  /** The file is kept in the state folder, for undo, until the operation is pruned. */
  delete(path: string): DeleteStep;
  /** Frees the space at once, if `twin` has the same bytes then. Undo copies them back. */
  deleteDuplicate(path: string, twin: string): Promise<TwinStep>;
}

const contentOf = (bytes: Buffer): Content =>
  isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };

export function filePlan(ctx: ErrorContext & { signal: AbortSignal }): FilePlan {
  const preflight = new Preflight(ctx);
  const requireReadable = (path: string): void =>
    preflight.look(path, (exact) => fs.accessSync(exact, fs.constants.R_OK));

  function requireSmall(path: string, size: number): void {
    if (size > LARGEST_WRITE) throw ctx.error("FILE_TOO_LARGE", "{path} is larger than 64 MiB.", about(path));
  }

  function replaced(path: string): Required<WriteStep>["replaces"] {
    const { size, mode, mtimeMs } = preflight.file(path);
    requireSmall(path, size);
    // A rename would get past a read-only file, which its owner made so for a reason.
    preflight.look(path, (exact) => fs.accessSync(exact, fs.constants.W_OK));
    return { content: contentOf(preflight.look(path, (exact) => fs.readFileSync(exact))), mode, mtimeMs };
  }

  return {
    move(from, to) {
      const { size, mtimeMs } = preflight.file(from);
      const [source, destination] = [preflight.folderOf(from), preflight.destination(to)];
      if (source.device !== destination.device) {
        requireReadable(from);
        preflight.reserve(destination, size, to);
      }
      preflight.claim(from);
      preflight.claim(to);
      const ends = { ...pathFields("from", from), ...pathFields("to", to) };
      return { kind: "move", ...ends, size, mtimeMs, newFolders: destination.missing };
    },

    write(path, content, options = {}) {
      const bytes = Buffer.from(content);
      requireSmall(path, bytes.length);
      const replaces = options.replace && preflight.look(path, () => entryAt(path)) ? replaced(path) : undefined;
      const folder = replaces ? preflight.folderOf(path) : preflight.destination(path);
      const mode = options.mode ?? replaces?.mode;
      preflight.reserve(folder, bytes.length, path);
      preflight.claim(path);
      return {
        kind: "write",
        ...pathFields("path", path),
        content: contentOf(bytes),
        newFolders: folder.missing,
        ...(mode === undefined ? {} : { mode }),
        ...(replaces && { replaces }),
      };
    },

    delete(path) {
      const { size, mtimeMs } = preflight.file(path);
      preflight.folderOf(path);
      requireReadable(path);
      preflight.claim(path);
      return { kind: "delete", ...pathFields("path", path), size, mtimeMs };
    },

    async deleteDuplicate(path, twin) {
      const { size, mtimeMs, mode } = preflight.file(path);
      const twinMtimeMs = preflight.file(twin).mtimeMs;
      preflight.folderOf(path);
      await requireTwin(path, twin, ctx);
      preflight.claim(path);
      const paths = { ...pathFields("path", path), ...pathFields("twin", twin) };
      return { kind: "deduplicate", ...paths, size, mtimeMs, mode, twinMtimeMs };
    },
  };
}
