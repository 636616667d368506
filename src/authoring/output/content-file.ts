import { randomBytes } from "node:crypto";
import { closeSync, fsyncSync, linkSync, lstatSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { failure } from "../../foundations/contract/failure.ts";
import type { Run } from "../declaration/model.ts";

/** One of the places that content can go to. */
export interface Outlet {
  /** The chunk may be reused once this has returned or resolved. */
  write(chunk: Buffer): void | Promise<void>;
  /** Gives what the envelope's data should say of it. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most outlets add nothing
  end(): object | void;
}

/** `--output`: the file appears whole or not at all, and never in place of another. */
export function toFile({ call, lifetime }: Run, file: string): Outlet {
  const cannotWrite = (cause: unknown): Error =>
    failure("INVALID_ARGUMENTS", '--output cannot write "{path}" ({reason}).', {
      values: { path: file, reason: (cause as NodeJS.ErrnoException).code ?? "" },
      cause,
    });
  function refuseExisting(): void {
    let found: unknown;
    try {
      found = lstatSync(file, { throwIfNoEntry: false });
    } catch (cause) {
      throw cannotWrite(cause);
    }
    if (!found) return;
    throw failure("INVALID_ARGUMENTS", '--output names "{path}", which exists already.', {
      values: { path: file },
      hint: "Remove it first, or name another file.",
    });
  }
  refuseExisting();
  if (call.options.dryRun) return { write() {}, end() {} };

  const draft = join(dirname(file), `.sobre-${randomBytes(8).toString("hex")}.part`);
  let fd: number;
  try {
    fd = openSync(draft, "wx");
  } catch (cause) {
    throw cannotWrite(cause);
  }
  call.host.overseer?.watch();
  lifetime.defer(() => {
    closeSync(fd);
    rmSync(draft, { force: true });
  });
  return {
    write: (chunk) => writeFileSync(fd, chunk),
    end() {
      fsyncSync(fd);
      try {
        // Unlike a rename, a link fails if a file has appeared there meanwhile.
        linkSync(draft, file);
      } catch {
        refuseExisting();
        renameSync(draft, file);
      }
      return { file };
    },
  };
}
