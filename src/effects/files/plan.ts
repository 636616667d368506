import fs from "node:fs";
import { bytesToCopy } from "../../foundations/disk/holes.ts";
import { pathFields } from "../../foundations/disk/paths.ts";
import { contentOf } from "./content.ts";
import { requireTwin } from "./delete.ts";
import { entryAt } from "./inspect.ts";
import type { GuardContext } from "./places.ts";
import { Preflight } from "./preflight.ts";
import type { DeleteStep, MoveStep, TreeStep, TwinStep, WriteStep } from "./steps.ts";
import { planLargeWrite, type TreePlan, treePlan, type WriteOptions } from "./tree-plan.ts";

/** Up to this size, a plan holds what is written and what it replaces. A larger file is replaced by renames. */
const LARGEST_INLINE = 64 * 1024;

/** Each method looks, changes nothing, and gives a step or throws the error that the real run would meet. */
export interface FilePlan extends TreePlan {
  move(from: string, to: string): MoveStep;
  write(path: string, content: string | Uint8Array, options?: WriteOptions): WriteStep | TreeStep;
  /** The file is kept in the state folder, for undo, until the operation is pruned. */
  delete(path: string): DeleteStep;
  /** Frees the space at once, if `twin` has the same bytes then. Undo copies them back. */
  deleteDuplicate(path: string, twin: string): Promise<TwinStep>;
}

export function filePlan(ctx: GuardContext & { signal: AbortSignal }): FilePlan {
  const preflight = new Preflight(ctx);
  const requireReadable = (path: string): void =>
    preflight.look(path, (exact) => fs.accessSync(exact, fs.constants.R_OK));

  function replaced(path: string): Required<WriteStep>["replaces"] {
    const { mode, mtimeMs } = preflight.file(path);
    // A rename would get past a read-only file, which its owner made so for a reason.
    preflight.look(path, (exact) => fs.accessSync(exact, fs.constants.W_OK));
    return { content: contentOf(preflight.look(path, (exact) => fs.readFileSync(exact))), mode, mtimeMs };
  }

  return {
    ...treePlan(preflight, ctx),

    move(from, to) {
      const file = preflight.file(from);
      const { size, mtimeMs } = file;
      const source = preflight.folderOf(from);
      const destination = preflight.destination(to);
      if (source.device !== destination.device) {
        requireReadable(from);
        preflight.reserve(destination, bytesToCopy(file), to);
      }
      preflight.claim(from);
      preflight.claim(to);
      const ends = { ...pathFields("from", from), ...pathFields("to", to) };
      return { kind: "move", ...ends, size, mtimeMs, newFolders: destination.missing };
    },

    write(path, content, options = {}) {
      const bytes = Buffer.from(content);
      const old = options.replace ? preflight.look(path, () => entryAt(path)) : undefined;
      if (Math.max(bytes.length, old?.size ?? 0) > LARGEST_INLINE) {
        return planLargeWrite(path, bytes, options, preflight);
      }
      const replaces = old && replaced(path);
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
